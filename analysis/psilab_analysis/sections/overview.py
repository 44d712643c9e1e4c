"""Page one: what was run, whether the answers were right, what was found, and how it was timed."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from psilab_analysis import grouping, labels, links, timing
from psilab_analysis.annotations import computations
from psilab_analysis.document import Block, Facts, Heading, Paragraph, Row, Table
from psilab_analysis.points import (
    INSECURE_RING,
    Points,
    contestants,
    insecure_warning,
    marked,
    only_ok,
    tally,
)
from psilab_analysis.results import Results
from psilab_analysis.sections.fidelities import fidelity_blocks, timings
from psilab_analysis.sections.problems import (
    doubtful_times,
    problems,
    reason_of,
    status_cell,
    tone_of,
    wrong_items,
)
from psilab_analysis.sections.rankings import contests_of, rankings_table, tally_of_wins
from psilab_analysis.sections.servers import shortcuts
from psilab_records import units
from psilab_records.manifest import Experiment

_MOST_PROBLEMS = 4
_MOST_PROTOCOLS = 6
_MOST_UNRANKED = 4
_PSI = (
    "In private set intersection (PSI), parties find the items that their sets share, and reveal no others."
)
_PARTIES = (
    "The large party holds the large set, and the small party the small one. The set-up is what they do "
    "once, keys included. After it, each query compares one small set with the large one."
)
_RESULTS = {
    "union": "the union of the sets",
    "labels": "a value for each common item",
    "count": "only the number of common items",
    "sum": "only a sum over the common items",
}


def subtitle(results: Results) -> str:
    manifest = results.manifest
    parts = ["A psilab report", units.plural(len(manifest.experiments), "experiment")]
    if len(names := timing.machines(results.runs)) > 1:
        parts.append(f"{len(names)} machines")
    elif names in ([], [manifest.machine.name]):
        parts.append(manifest.machine.cpu)
    else:
        parts += names
    return "  ·  ".join(filter(None, parts))


def banner(results: Results) -> str:
    """An insecure ring is fast, so no page of such a report may pass for a secure one's."""
    runs = computations(marked(results.runs, results))
    if not (on_ring := runs["protocol"].str.endswith(INSECURE_RING)).any():
        return ""
    which = "Every run" if on_ring.all() else f"{int(on_ring.sum()):,} of {len(runs):,} runs"
    return f"INSECURE RING: {which} in this report used parameters that protect nothing."


def what_was_run(results: Results) -> list[Block]:
    runs = marked(results.runs, results)
    simulated = sum(not experiment.runs_protocols for experiment in results.manifest.experiments)
    hashing = "the hash tables and filters that protocols are built on"
    if runs.empty:
        text = "This study has hashing experiments only, so there are no answers to verify."
        return [Heading("What was run"), Paragraph(f"{_PSI} {text} They test {hashing}.")]
    sentences = [_scope(runs)]
    if others := [words for result, words in _RESULTS.items() if (runs["result"] == result).any()]:
        which = "some" if (runs["result"] == "intersection").any() else "these"
        sentences.append(f"In place of the intersection, {which} runs give {', or '.join(others)}.")
    if simulated:
        verb = "tests" if simulated == 1 else "test"
        sentences.append(f"{units.plural(simulated, 'further experiment')} {verb} {hashing}.")
    blocks: list[Block] = [
        Heading("What was run"),
        Paragraph(f"{_PSI} {_PARTIES}"),
        Paragraph(" ".join(sentences)),
    ]
    titles = {one.name: one.title for one in results.manifest.protocols if one.title}
    used = [(name, titles[name]) for name in results.runs["protocol"].unique() if name in titles]
    return blocks if len(used) > _MOST_PROTOCOLS else [*blocks, Facts(used, 1)]


def _scope(runs: pd.DataFrame) -> str:
    ran = runs[runs["status"] != "skipped"]
    verb, runs = ("ran", ran) if len(ran) else ("asked for", runs)
    names, networks = (list(runs[column].unique()) for column in ("protocol", "network"))
    protocols = units.listed(names) if len(names) <= 8 else units.plural(len(names), "protocol")
    large, small = (_from_to(runs[column]) for column in ("large_size", "small_size"))
    sizes = f"a large set of {large} items against a small set of {small}"
    if runs["servers"].max() > 1:
        sizes += f", with up to {units.number(runs['servers'].max())} servers that each hold a large set"
    threads = f"{_from_to(runs['threads'])} thread{'s' * int(runs['threads'].max() > 1)} a party"
    over = links.listed(networks) if len(networks) <= 6 else units.plural(len(networks), "link")
    repeats = runs.groupby("run_id")["repeat"].nunique().astype(float)
    times = "once" if repeats.max() == 1 else f"{_from_to(repeats)} times"
    return (
        f"This study {verb} {protocols} in {units.plural(runs['experiment'].nunique(), 'experiment')}: "
        f"{sizes}, on {threads}, over {over}, each setting {times}."
    )


def _from_to(values: "pd.Series[float]") -> str:
    return " to ".join(dict.fromkeys(units.count(float(value)) for value in (values.min(), values.max())))


def answer_blocks(results: Results) -> list[Block]:
    timed = marked(results.runs, results)
    if timed.empty:
        return []
    runs = computations(timed)
    blocks: list[Block] = [Heading("Were the answers right?"), _verdict(runs)]
    if found := problems(timed, ["experiment"]):
        titles = {experiment.name: experiment.title for experiment in results.manifest.experiments}
        rows: list[Row] = [
            [status_cell(group), titles.get(name := str(values["experiment"]), name), reason_of(group, 220)]
            for values, group in found[:_MOST_PROBLEMS]
        ]
        left_out = len(found) - len(rows)
        notes = (
            [f"The experiments' sections give {units.plural(left_out, 'more reason')}."] if left_out else []
        )
        blocks.append(Table("", "", [["Runs", "Experiment", "Reason"]], rows, keys=3, notes=notes))
    if warning := insecure_warning(runs):
        blocks.append(Paragraph(warning, "bad"))
    return blocks


def _verdict(runs: pd.DataFrame) -> Paragraph:
    ok = only_ok(runs)
    wrong = runs[runs["status"] == "wrong"]
    if len(wrong):
        text = (
            f"In all: {wrong_items(wrong)}. Runs: {tally(runs)}. Costs count only the runs that were right."
        )
        return Paragraph(text, "bad", lead=f"{units.plural(len(wrong), 'run')} gave a wrong answer.")
    if ok.empty:
        return Paragraph(f"Runs: {tally(runs)}.", "bad", lead="No run gave an answer.")
    positives = int(ok["false_positives"].sum())
    queries = units.plural(int(ok["queries"].sum()), "query", "queries")
    checked = (
        f"psilab checked {queries} in {units.plural(len(ok), 'run')} against plain set arithmetic on the "
        f"same items, and found {wrong_items(ok)}."
    )
    if positives:
        checked += " The protocols' own error bounds allow that many."
    if len(ok) < len(runs):
        others = "within their error bounds" if positives else "right"
        text = f"Runs: {tally(runs)}. The answers that were given were {others}: {checked}"
        lead = f"{len(runs) - len(ok):,} of {units.plural(len(runs), 'run')} gave no answer."
        return Paragraph(text, tone_of(runs), lead=lead)
    lead = "Every answer was within its error bound." if positives else "Every answer was right."
    return Paragraph(checked, "good", lead=lead)


def own_findings(results: Results, points: Sequence[Points]) -> list[Block]:
    """For a study that compares with no paper: the rankings, and the costs of experiments without rivals."""
    contests = {each.experiment.name: contests_of(each) for each in points}
    every = [contest for found in contests.values() for contest in found]
    blocks: list[Block] = [tally_of_wins(every), rankings_table(every)] if every else []
    told = [_costs(each) for each in points if len(each.ok) and not contests[each.experiment.name]]
    told += [_simulated(results, each) for each in results.manifest.experiments if not each.runs_protocols]
    if len(told) > _MOST_UNRANKED:
        more = units.plural(len(told) - _MOST_UNRANKED + 1, "more experiment")
        told[_MOST_UNRANKED - 1 :] = [Paragraph(f"The sections that follow have {more}.")]
    return [*blocks, *told]


def _costs(points: Points) -> Paragraph:
    ok = points.ok
    costs = [f"{phase}_{cost}" for phase in ("setup", "online") for cost in ("seconds", "bytes")]
    medians = ok.groupby(points.keys or ["experiment"], dropna=False)[costs].median()
    spans = [
        units.span(medians[cost], units.seconds if labels.is_time(cost) else units.size)
        + timing.mark(ok, cost)
        for cost in costs
    ]
    text = "The set-up took {} and sent {}. A query took {} and sent {}.".format(*spans)
    text += f" Times are {timing.fidelity(ok)}."
    rivals = contestants(points)
    if rivals["protocol"].nunique() > 1:
        text += " No protocol is ranked, since no two did the same job"
        differ = grouping.varying(rivals, ["item_width"])
        text += ": their items differ in width. Set sets.item_bits." if differ else "."
    return Paragraph(text, lead=f"{labels.shortened(points.experiment.title, 80)}:")


def _simulated(results: Results, experiment: Experiment) -> Paragraph:
    lead = f"{labels.shortened(experiment.title, 80)}:"
    if (rows := results.rows_of(experiment)).empty:
        return Paragraph("no results.", "bad", lead=lead)
    swept = f", by {labels.named(experiment.swept)}" if experiment.swept else ""
    return Paragraph(f"its section has {units.plural(len(rows), 'hashing result')}{swept}.", lead=lead)


def timing_blocks(results: Results) -> list[Block]:
    runs = marked(results.runs, results)
    ok = only_ok(computations(runs))
    if ok.empty:
        return []
    blocks: list[Block] = [Heading("How the times were obtained")]
    if (timed := len(timings(runs))) > len(ok):
        counts = f"{timed:,} timings of {units.plural(len(ok), 'run')}"
        blocks.append(Paragraph(f"A run may be timed on several links, so there are {counts}."))
    blocks += fidelity_blocks(runs)
    blocks += [replace(shortcut, tone="plain") for shortcut in shortcuts(results, ok)]
    if len(names := timing.machines(ok)) > 1:
        text = f"They come from {units.listed(names)}, and compare only within one. No median mixes machines."
        blocks.append(Paragraph(text, "warning", lead=f"Times are from {len(names)} machines."))
    return [*blocks, *doubtful_times(runs)]
