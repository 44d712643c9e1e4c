"""The last section: the machines, the versions, the link probes and the command."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from psilab_analysis import labels, timing, units
from psilab_analysis.document import Block, Code, Facts, Heading, Paragraph, Section
from psilab_analysis.results import Results
from psilab_analysis.sections.probes import probes_table

_NAMES = {"cpu": "Processor", "cpu_path": "CPU path", "seal": "SEAL", "hexl": "HEXL", "psilab": "psilab"}
_DEFINITIONS = (
    "The set-up is what happens once, keys included. A query's cost is the mean over a run's queries. "
    "Times are wall-clock times. At a time scale above 1, rates, delays and computing were all slowed by "
    "that factor so that the machine could carry the link, and the times were divided by it again. Each "
    "byte counts once, at its sender, with psilab's framing and without TCP's. 1 kB is 1,000 bytes, and 1 "
    "MiB is 2²⁰."
)


_PRIVACY = {
    "flooded": "Replies carry extra noise that hides how they were computed, to within the flooding's bits.",
    "oprf": "Replies are computed on pseudorandom values, not items, so their noise reveals no item.",
    "none": "Replies are not flooded, so no proof covers what their noise may tell about a set.",
}


def provenance_section(results: Results) -> Section:
    manifest = results.manifest
    records = [record for each in results.records.values() for record in each]
    blocks: list[Block] = []
    if len(results.runs):
        used = {*results.runs["fidelity"], *results.runs["setup_fidelity"]}
        ways = [(f"Fidelity: {name}", meaning) for name, meaning in timing.FIDELITIES.items() if name in used]
        privacy = set(results.runs["circuit_privacy"])
        ways += [
            (f"Circuit privacy: {name}", meaning) for name, meaning in _PRIVACY.items() if name in privacy
        ]
        blocks += [Paragraph(_DEFINITIONS), Facts(ways, 1)]
    if papers := [(protocol.name, protocol.paper) for protocol in manifest.protocols if protocol.paper]:
        blocks += [Heading("Papers"), Facts(papers, 1)]
    machines = _distinct(record.get("machine") for record in records)
    if not machines or len(results.hashing):
        machines = _distinct([*machines, manifest.machine])
    blocks.append(Heading("Machine" if len(machines) < 2 else "Machines"))
    blocks += [
        Facts([(_name(key), labels.show(key, value)) for key, value in each.items()], 1) for each in machines
    ]
    versions: dict[str, dict[str, None]] = {}
    for each in _distinct([*(record.get("versions") for record in records), manifest.versions]):
        for key, value in each.items():
            versions.setdefault(_name(key), {})[str(value)] = None
    blocks += [
        Heading("Versions"),
        Facts([(name, units.listed(list(found))) for name, found in versions.items()], 3),
    ]
    if probes := probes_table(results):
        blocks += [Heading("Link probes"), probes]
    blocks += [
        Heading("To reproduce"),
        Code(manifest.command or "psilab run study.yaml"),
        Paragraph(
            "The results folder holds the study as resolved, in study.yaml, and our numbers in its CSV "
            "files. From that folder alone, “psilab report FOLDER” builds this report again."
        ),
    ]
    return Section("How these results were obtained", blocks)


def _name(key: str) -> str:
    return _NAMES.get(key) or labels.label(key.removesuffix("_bytes"))


def _distinct(maps: Iterable[Any]) -> list[Mapping[str, Any]]:
    return list(
        {json.dumps(each, sort_keys=True): each for each in maps if isinstance(each, dict) and each}.values()
    )
