"""The paragraph on method, for the PDF and for a paper, and the BibTeX that it cites."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from psilab_analysis import bibliography, links, timing
from psilab_analysis.annotations import computations
from psilab_analysis.bibliography import PREFIX, Entry
from psilab_analysis.document import Block, Paragraph
from psilab_analysis.output.latex_text import running, source_file
from psilab_analysis.points import insecure_warning, marked, only_ok
from psilab_analysis.results import Results
from psilab_records import units
from psilab_records.manifest import Machine

Text = list[str | list[Entry]]  # words, and the citations between them

_MOST_LINKS = 16
_LIBRARIES = {"seal": "Microsoft SEAL", "openfhe": "OpenFHE", "hexl": "Intel HEXL"}
_FIDELITIES = {
    "real": "ran on separate machines, over the real network between them",
    "emulated": "ran on virtual hosts, with every byte crossing the link between them (emulated)",
    "replayed": "ran unshaped first, and messages of the recorded sizes then crossed shaped links, with the "
    "recorded computing times between them (replayed)",
    "modelled": "ran unshaped, and a model of the link then timed the recorded messages (modelled)",
}
_HASHING = {
    "counted": "counted in trials",
    "estimated": "estimated by sampling rare events",
    "extrapolated": "extrapolated",
    "bound": "calculated bounds",
}


def method_blocks(results: Results) -> list[Block]:
    words = "".join(part for part in _method(results) if isinstance(part, str))
    return [
        Paragraph(words, lead="Method."),
        Paragraph(
            "method.tex has this paragraph for a paper, and psilab.bib the works that it cites.", "muted"
        ),
    ]


def method_files(results: Results) -> dict[str, bytes]:
    text = _method(results)
    latex = "".join(map(_latex, text))
    return {
        # A machine's or a program's name cannot be hyphenated.
        "method.tex": source_file(r"\begin{sloppypar}", latex.replace(". ", ".\n"), r"\end{sloppypar}"),
        "psilab.bib": bibliography.bibtex([each for part in text if isinstance(part, list) for each in part]),
    }


def _latex(part: str | list[Entry]) -> str:
    if isinstance(part, list):
        return rf"~\cite{{{','.join(PREFIX + entry.key for entry in part)}}}" if part else ""
    if not part.strip():
        return part
    return " " * part.startswith(" ") + running(part) + " " * part.endswith(" ")


def _method(results: Results) -> Text:
    runs = results.runs
    timed = only_ok(runs).drop_duplicates(["run_id", "repeat"])
    sentences = [*_software(results), *_machines(results)]
    if len(timed):
        sentences += [*_links(results, timed), *_fidelities(results, timed), *_repeats(timed)]
    if len(runs):
        sentences += _verification(computations(marked(runs, results)))
    sentences += [*_hashing(results.hashing), *_comparisons(results)]
    return _joined(sentences, " ", " ")


def _joined(texts: Sequence[Text], between: str = ", ", last: str = " and ") -> Text:
    joined: Text = []
    for number, text in enumerate(texts):
        joined += [last if number == len(texts) - 1 else between, *text] if number else text
    return joined


def _version(results: Results, name: str) -> str:
    """Those that the runs recorded, or else that of the psilab which collected the results."""
    recorded = [outcome.versions.get(name, "") for outcome in results.outcomes.values()]
    return units.listed(_distinct(recorded)) or results.manifest.versions.get(name, "")


def _distinct(values: Iterable[str]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]


def _tool(results: Results, key: str, name: str) -> Text:
    version = "" if key == "hexl" else _version(results, key)  # HEXL records only whether it is in use.
    return [f"{name} {version}".strip(), [bibliography.entries()[key].at_version(version)]]


def _software(results: Results) -> Iterator[Text]:
    names = set(results.runs.loc[results.runs["status"] != "skipped", "protocol"])
    ran = [protocol for protocol in results.manifest.protocols if protocol.name in names]
    own = [protocol for protocol in ran if not protocol.program]
    yield ["We measured with ", *_tool(results, "psilab", "psilab"), "."]
    if own:
        listed = _joined([[protocol.name, bibliography.cited_for(protocol)] for protocol in own])
        compiler = _version(results, "compiler")
        built = f", compiled with {compiler}" if compiler else ""
        yield [f"We ran its own implementation{'s' * (len(own) > 1)} of ", *listed, f"{built}."]
    libraries = [
        _tool(results, key, name)
        for key, name in _LIBRARIES.items()
        if _version(results, key) not in ("", "no")
        and any(protocol.name in bibliography.entries()[key].names("used-by") for protocol in own)
    ]
    if libraries:
        yield ["Its homomorphic encryption builds on ", *_joined(libraries), "."]
    programs: list[Text] = [
        [
            each.name + (f" ({each.title})" if each.title not in ("", each.name) else ""),
            bibliography.cited_for(each),
        ]
        for each in ran
        if each.program
    ]
    if programs:
        what = "a separate program" if len(programs) == 1 else "separate programs"
        yield ["We ran ", *_joined(programs), f" as {what}, measured from outside."]


def _machines(results: Results) -> Iterator[Text]:
    machines = [
        machine
        for outcome in results.outcomes.values()
        if outcome.status != "skipped"
        for machine in outcome.machines.values() or [outcome.machine]
    ]
    if not machines or len(results.hashing):
        machines.append(results.manifest.machine)
    if len(kinds := _distinct(map(_hardware, machines))) == 1:
        count = len({machine.name for machine in machines})
        yield [f"{'The machine' if count == 1 else f'Each of the {count} machines'} had {kinds[0]}."]
    else:
        yield [f"The machines had {'; '.join(kinds[:-1])}; and {kinds[-1]}."]


def _hardware(machine: Machine) -> str:
    cores = units.plural(machine.cores, "core") + (f" ({machine.cpu})" if machine.cpu else "")
    return f"{cores} and {units.brief_size(machine.memory_bytes)} of memory, under {machine.system}"


def _links(results: Results, timed: pd.DataFrame) -> Iterator[Text]:
    threads = units.span(timed["threads"], units.number)
    yield [f"Each party had {threads} thread{'s' * (threads != '1')}."]
    described = []
    for name, run_id, rate, rtt in timed[["network", "run_id", "bandwidth", "rtt"]].itertuples(index=False):
        settings = results.specs[run_id].timing
        if settings.hosts:
            words = f"{units.rate(rate)}, {units.brief_seconds(rtt)}, as probed"
        else:
            words = "; ".join(map(links.describe, settings.distinct_links[:_MOST_LINKS]))
        described.append(words if name == words else f"{name} ({words})")
    shown = _distinct(described)
    start = (
        "The link, with its rate and round trip, was"
        if len(shown) == 1
        else "The links, with their rates and round trips, were"
    )
    yield [f"{start} {links.listed(shown, _MOST_LINKS)}."]


def _fidelities(results: Results, timed: pd.DataFrame) -> Iterator[Text]:
    counts = timed["fidelity"].value_counts()
    for kind in filter(counts.__contains__, _FIDELITIES):
        share = "every timing" if len(counts) == 1 else f"{counts[kind]:,} of the {len(timed):,} timings"
        yield [f"In {share} the parties {_FIDELITIES[kind]}."]
    setups = timed.loc[timed["setup_fidelity"] != timed["fidelity"], "setup_fidelity"]
    for way, count in setups.value_counts().items():
        yield [f"In {units.plural(count, 'timing')} the set-up alone was {way}."]
    if counts.keys().isin(["emulated", "replayed"]).any():
        yield ["The shaped links were those of ", *_tool(results, "mininet", "Mininet"), "."]
    if len(scaled := timed[timed["time_scale"].fillna(1) != 1]):
        yield [
            f"In {units.plural(len(scaled), 'timing')}, delays and computing were multiplied by a "
            f"time scale of {timing.scales(scaled)} and rates divided by it, which the reported times undo."
        ]
    if extrapolated := int((timed["compute_method"] == "extrapolated").sum()):
        yield [
            f"In {units.plural(extrapolated, 'timing')}, some computing was measured on part of the work or "
            "on one core, and extrapolated."
        ]
    for flag in timing.doubts(timed):
        yield [f"In {units.plural(int(timed[flag].sum()), 'timing')}, {timing.DOUBTS[flag]}."]


def _repeats(timed: pd.DataFrame) -> Iterator[Text]:
    repeats = timed.groupby("run_id").size()
    several = repeats[repeats > 1]
    times = units.span(several, units.number)
    if several.empty:
        yield ["Each setting was timed once."]
    elif len(several) == len(repeats):
        yield [f"Each setting was timed {times} times, and we report the median."]
    else:
        yield [
            f"We timed {len(several):,} of the {len(repeats):,} settings {times} times and report the "
            "median, and timed the rest once."
        ]
    yield [
        "The set-up is what happens once, keys included, and a query's cost is the mean over a run's "
        "queries. Times are wall-clock times. Traffic is the TCP payload in both directions, and 1 MB is 10⁶ "
        "bytes."
    ]


def _verification(runs: pd.DataFrame) -> Iterator[Text]:
    counts = runs["status"].value_counts()
    right, wrong = int(counts.get("ok", 0)), int(counts.get("wrong", 0))
    if right or wrong:
        allowed = int(only_ok(runs)["false_positives"].sum())
        verdict = f"{wrong:,} gave a wrong answer" if wrong else "none was wrong"
        if allowed:
            verdict += f", apart from {units.plural(allowed, 'false positive')} that the error bounds allow"
        checked = units.plural(right + wrong, "execution")
        yield [
            f"The output of {checked} was checked against plain set arithmetic on the same items: {verdict}."
        ]
    unanswered = [
        f"{units.plural(int(counts[status]), 'execution')} {words[bool(counts[status] > 1)]}"
        for status, words in (("failed", ("failed", "failed")), ("skipped", ("was skipped", "were skipped")))
        if status in counts
    ]
    if unanswered:
        yield [f"{'Apart from these, ' if right or wrong else 'In all, '}{units.listed(unanswered)}."]
    if right and (wrong or unanswered):
        yield ["Costs count only the executions that were right."]
    if warning := insecure_warning(runs):
        yield [warning]


def _hashing(rows: pd.DataFrame) -> Iterator[Text]:
    counts = rows["method"].value_counts()
    if ways := [f"{counts[method]:,} {words}" for method, words in _HASHING.items() if method in counts]:
        yield [f"The hashing experiments gave {units.plural(len(rows), 'result')}: {units.listed(ways)}."]


def _comparisons(results: Results) -> Iterator[Text]:
    known = bibliography.entries()
    keys = _distinct(
        name.partition("-")[0] for each in results.manifest.experiments for name in each.compare_with
    )
    if papers := _joined([[key, [known[key]]] for key in keys if key in known]):
        yield ["Published figures are quoted from ", *papers, "; their times come from other hardware."]
