"""The last sections: the method, the protocols and the link probes; the machines, versions and command."""

from msgspec.structs import asdict

from psilab_analysis import labels
from psilab_analysis.document import Block, Code, Facts, Heading, Paragraph, Section
from psilab_analysis.points import INSECURE
from psilab_analysis.results import Results
from psilab_analysis.sections.method import method_blocks
from psilab_analysis.sections.probes import probes_table
from psilab_records import units
from psilab_records.protocols import ProtocolInfo

_NAMES = {
    "cpu": "Processor",
    "cpu_path": "CPU path",
    "seal": "SEAL",
    "hexl": "HEXL",
    "psilab": "psilab",
    "openfhe": "OpenFHE",
}
_PROGRAMS = (
    "These were measured from outside. Bytes are the payload that crossed the link. CPU time and memory are "
    "the kernel's figures, children included. Each party was held to as many cores as it has threads. A "
    "program that prints `sync` lines is timed between them. For any other, the set-up lasts until the large "
    "party listens, and the query from the small party's start until the party with the result exits."
)
_PRIVACY = {
    "flooded": "Replies carry extra noise that hides how they were computed, to within the flooding's bits.",
    "oprf": "Replies are computed on pseudorandom values, not items, so their noise reveals no item.",
    "none": "Replies are not flooded, so no proof covers what their noise may tell about a set.",
}


def provenance_sections(results: Results) -> list[Section]:
    return [Section("Method and protocols", _method(results)), _reproduction(results)]


def _method(results: Results) -> list[Block]:
    manifest = results.manifest
    privacy = [
        f"“{name}”: {text}" for name, text in _PRIVACY.items() if name in set(results.runs["circuit_privacy"])
    ]
    blocks: list[Block] = method_blocks(results)
    if privacy:
        blocks.append(Paragraph(" ".join(privacy), lead="Kinds of circuit privacy."))
    used = set(zip(results.runs["protocol"], results.runs["result"], strict=True))
    if described := [entry for protocol in manifest.protocols if (entry := _described(protocol, used))]:
        blocks += [Heading("Protocols"), Facts(described, 1)]
    if programs := {one.name: one.program for one in manifest.protocols if one.program}:
        commands = [
            (f"{name}, {role}", " ".join(words))
            for name, program in programs.items()
            for role, words in (("large", program.large), ("small", program.small))
        ]
        blocks += [Heading("Programs"), Paragraph(_PROGRAMS), Facts(commands, 1)]
    if probes := probes_table(results):
        blocks += [Heading("Link probes"), probes]
    return blocks


def _described(protocol: ProtocolInfo, used: set[tuple[str, str]]) -> tuple[str, str] | None:
    """What it is, who learns what, and its source. `used` has each protocol that ran, with its result."""
    offers = [offer for offer in protocol.offers if (protocol.name, offer.result) in used]
    learns = (f"For the {one.result}: " * (len(offers) > 1) + one.learns for one in offers)
    source = f"Source{' (as it claims)' * bool(protocol.program)}: {protocol.paper}" * bool(protocol.paper)
    text = " ".join(f"{part.rstrip('.')}." for part in (protocol.title, *learns, source) if part)
    ran = any(name == protocol.name for name, _ in used)
    return (protocol.name + INSECURE * protocol.insecure, text) if ran and text else None


def _reproduction(results: Results) -> Section:
    manifest = results.manifest
    outcomes = results.outcomes.values()
    blocks: list[Block] = []
    machines = dict.fromkeys(
        machine for outcome in outcomes for machine in outcome.machines.values() or [outcome.machine]
    )
    if not machines or len(results.hashing):
        machines[manifest.machine] = None
    # A machine's memory changes by some pages when it starts again.
    shown = dict.fromkeys(
        tuple((_name(key), labels.show(key, value)) for key, value in asdict(each).items())
        for each in machines
    )
    blocks.append(Heading("Machine" if len(shown) < 2 else "Machines"))
    blocks += [Facts(list(facts), 1) for facts in shown]
    versions: dict[str, dict[str, None]] = {}
    for each in [*(outcome.versions for outcome in outcomes), manifest.versions]:
        for key, value in each.items():
            versions.setdefault(_name(key), {})[value] = None
    blocks += [
        Heading("Versions"),
        Facts([(name, units.listed(list(found))) for name, found in versions.items()], 3),
    ]
    blocks += [
        Heading("To reproduce"),
        Code(manifest.command or "psilab run study.yaml"),
        Paragraph(
            "The results folder holds the study as resolved, in study.yaml, and our numbers in its CSV "
            "files. From that folder alone, “psilab report FOLDER” builds this report again."
        ),
    ]
    return Section("Machines, versions and the command", blocks)


def _name(key: str) -> str:
    return _NAMES.get(key) or labels.label(key.removesuffix("_bytes"))
