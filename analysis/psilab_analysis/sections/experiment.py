"""The results of one protocol experiment, and its details."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from psilab_analysis import labels, timing
from psilab_analysis.document import Block, Cell, Figure, Paragraph, Row, Table, grouped_header
from psilab_analysis.plots.sweep import sweep_figures
from psilab_analysis.plots.winners import winners_blocks
from psilab_analysis.points import Points, insecure_warning, only_ok, tally
from psilab_analysis.results import Results
from psilab_analysis.sections.critical_path import critical_path_blocks
from psilab_analysis.sections.hosts import hosts_blocks
from psilab_analysis.sections.problems import problems_table, tone_of
from psilab_analysis.sections.servers import servers_blocks
from psilab_analysis.sections.settings import settings_blocks
from psilab_analysis.sections.sites import sites_blocks
from psilab_analysis.sections.steps import steps_blocks
from psilab_analysis.sections.totals import totals_blocks
from psilab_analysis.sections.updates import updates_blocks
from psilab_records import units

_COSTS = (
    *("setup_seconds", "setup_bytes"),
    *("online_seconds", "online_cpu_seconds", "online_bytes", "peak_rss_bytes"),
)
_IN_CSV = ("setup_cpu_seconds", *_COSTS)
_MOST_KEYS = 5
_MOST_REPEATED = 24  # settings


def result_blocks(results: Results, points: Points, *, quoted: bool) -> list[Block]:
    """`quoted`: a paper's tables show the results, so most of the experiment's own go to files only."""
    if points.rows.empty:
        return [Paragraph("This experiment has no runs.", "warning")]
    blocks: list[Block] = []
    if problems := problems_table(points):
        blocks += [Paragraph(f"{tally(points.rows)}.", tone_of(points.rows), lead="Runs:"), problems]
    if warning := insecure_warning(points.rows):
        blocks.append(Paragraph(warning, "bad"))
    table = _results_table(points)
    drawn = [*winners_blocks(points), *sweep_figures(points)]
    further = hosts_blocks(results, points) + updates_blocks(results, points) + totals_blocks(points)
    of_servers = sites_blocks(results, points) + critical_path_blocks(results, points)
    of_servers += servers_blocks(results, points)
    if quoted:
        settings = units.plural(len(points.each), "setting")
        tables = units.listed(points.experiment.compare_with)
        text = f"This experiment has {settings}, and is compared with {tables}."
        table = replace(table, in_pdf=_is_headline(points))
        return [Paragraph(text), *blocks, table, *further, *_in_files(drawn + of_servers)]
    return [*blocks, *drawn, table, *further, *of_servers]


def detail_blocks(results: Results, points: Points, *, quoted: bool) -> list[Block]:
    """The parameters, guarantees and steps."""
    if points.rows.empty:
        return []
    steps = steps_blocks(results, points)
    if quoted and not _is_headline(points):
        steps = _in_files(steps)
    return [*settings_blocks(results, points), *steps]


def _is_headline(points: Points) -> bool:
    """A few settings with repeats, whose range no table of a paper gives."""
    return points.is_repeated and len(points.each) <= _MOST_REPEATED


def _in_files(blocks: Sequence[Block]) -> list[Block]:
    return [replace(block, in_pdf=False) for block in blocks if isinstance(block, Table | Figure)]


def _results_table(points: Points) -> Table:
    """The columns Runs and Timing are left out where a note can say the same."""
    remarks: dict[str, list[Cell]] = {"Runs": [], "Timing": []}
    costs: list[Row] = []
    records = []
    for values, group in points.each:
        ok = only_ok(group)
        remarks["Runs"].append(Cell(tally(group), tone="plain" if len(ok) == len(group) else tone_of(group)))
        remarks["Timing"].append(_timing_cell(ok))
        found = {column: ok[column].dropna().tolist() for column in ("result_size", *_IN_CSV)}
        costs.append(
            [
                units.span(found["result_size"], units.number),
                *(_cost_cell(column, found[column], timing.mark(ok, column)) for column in _COSTS),
            ]
        )
        implied = {key: group[key].iloc[0] for key in points.implied}
        record = {**values, **implied, "runs": len(group), "ok": len(ok), **timing.columns(ok)}
        record |= values | {"result_size": _median(found["result_size"])}
        for column in _IN_CSV:
            record[column] = _median(found[column])
            record[f"{column}_min"] = min(found[column], default=math.nan)
            record[f"{column}_max"] = max(found[column], default=math.nan)
        records.append(record)
    caption = "Costs, as the median of the runs that were right."
    if len(set(remarks["Runs"])) == 1 and len(points.ok) == len(points.rows):
        del remarks["Runs"]
        repeats = len(points.ok) // len(points.each)
        caption = f"Costs, as the median of {repeats} runs." if repeats > 1 else "Costs, each from one run."
    if len(set(remarks["Timing"])) == 1:
        del remarks["Timing"]
    if points.is_repeated:
        caption += " Small print gives the least and the greatest."
    # A column for each parameter of each protocol would leave no room for the costs.
    joined = points.variants if len(points.keys) > _MOST_KEYS else []
    apart = [key for key in points.keys if key not in joined]
    rows: list[Row] = [
        [
            *[labels.nickname({key: values[key] for key in joined})] * bool(joined),
            *(labels.show(key, values[key]) for key in apart),
            *(column[index] for column in remarks.values()),
            *costs[index],
        ]
        for index, (values, _) in enumerate(points.each)
    ]
    header = grouped_header(
        *["Variant"] * bool(joined),
        *map(labels.label, apart),
        *remarks,
        "Result",
        ("Set-up", ["Time", "Traffic"]),
        ("One query", ["Time", "CPU", "Traffic"]),
        "Memory",
    )
    firsts = [labels.phrase(dict(list(values.items())[: len(points.keys) // 2])) for values, _ in points.each]
    rules = [index for index in range(1, len(firsts)) if firsts[index] != firsts[index - 1]]
    name, keys = points.experiment.name, bool(joined) + len(apart) + len(remarks)
    return Table(name, caption, header, rows, pd.DataFrame(records), keys, [_note(points.ok)], rules)


def _note(ok: pd.DataFrame) -> str:
    notes = ["Result counts items. CPU is summed over the parties, and memory is the largest party's peak."]
    if ok["result"].isin(["labels", "count", "sum"]).any():
        notes.append(
            "For labels, a count or a sum, Result counts the common items. No label or sum is shown here."
        )
    if (ok["fidelity"] != "emulated").any() and ok["servers"].max() > 1:
        notes.append("Where a run is not emulated, all its parties share one process, whose memory this is.")
    return " ".join([*notes, *timing.mark_notes(ok), *[timing.statement(ok)] * bool(len(ok))])


def _timing_cell(ok: pd.DataFrame) -> Cell:
    return Cell(units.listed(list(ok["fidelity"].unique())) or units.MISSING, timing.of_setup(ok))


def _median(values: list[float]) -> float:
    return statistics.median(values) if values else math.nan


def _cost_cell(column: str, values: list[float], mark: str) -> Cell:
    median = labels.show(column, _median(values))
    spread = units.span(values, lambda value: labels.show(column, value))
    return Cell(median + mark, "" if spread == median else spread)
