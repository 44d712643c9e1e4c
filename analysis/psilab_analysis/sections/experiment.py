"""The section of one protocol experiment."""

import pandas as pd

from psilab_analysis import grouping, labels, timing, units
from psilab_analysis.document import Block, Cell, Heading, Paragraph, Row, Table
from psilab_analysis.plots.sweep import sweep_figures
from psilab_analysis.points import INSECURE, Points, insecure_warning, only_ok, tally
from psilab_analysis.results import Results
from psilab_analysis.sections.problems import problems_table, tone_of
from psilab_analysis.sections.settings import settings_blocks
from psilab_analysis.sections.steps import steps_blocks

_COSTS = {
    "setup_seconds": "Time",
    "setup_bytes": "Traffic",
    "online_seconds": "Time",
    "online_cpu_seconds": "CPU",
    "online_bytes": "Traffic",
    "peak_rss_bytes": "Memory",
}
_IN_CSV = ("setup_cpu_seconds", *_COSTS)


def protocol_blocks(results: Results, points: Points) -> list[Block]:
    if points.rows.empty:
        return [Paragraph("This experiment has no runs.", "warning")]
    blocks: list[Block] = [*_introduction(results, points)]
    if problems := problems_table(points):
        blocks += [Paragraph(f"{tally(points.rows)}.", tone_of(points.rows), lead="Runs:"), problems]
    blocks += settings_blocks(results, points)
    blocks += [Heading("Results"), _results_table(points), *sweep_figures(points)]
    return blocks + steps_blocks(results, points)


def _introduction(results: Results, points: Points) -> list[Paragraph]:
    used = {name.removesuffix(INSECURE) for name in points.rows["protocol"]}
    paragraphs = []
    for protocol in results.manifest.protocols:
        if protocol.name in used:
            parts = (protocol.title, protocol.learns)
            text = " ".join(f"{part.rstrip('.')}." for part in parts if part)
            paragraphs.append(
                Paragraph(text, lead=f"{protocol.name}{INSECURE if protocol.insecure else ''}:")
            )
    if warning := insecure_warning(points.rows):
        paragraphs.append(Paragraph(warning, "bad"))
    return paragraphs


def _results_table(points: Points) -> Table:
    rows: list[Row] = []
    records = []
    for values, group in points.each:
        ok = only_ok(group)
        measured = {column: ok[column].dropna() for column in _IN_CSV}
        rows.append(
            [
                *(labels.show(key, value) for key, value in values.items()),
                Cell(tally(group), tone="plain" if len(ok) == len(group) else tone_of(group)),
                timing.fidelity(ok),
                timing.scales(ok),
                units.span(ok["result_size"], units.number),
                *(_cost_cell(column, measured[column]) for column in _COSTS),
            ]
        )
        record = {**values, "runs": len(group), "ok": len(ok)}
        for column in ("machine", "fidelity", "setup_fidelity", "compute_method"):
            record.setdefault(column, " ".join(ok[column].unique()))
        record |= {"time_scale": ok["time_scale"].max(), "result_size": ok["result_size"].median()}
        for column, costs in measured.items():
            record |= {column: costs.median(), f"{column}_min": costs.min(), f"{column}_max": costs.max()}
        records.append(record)
    keys = len(points.keys) + 2
    header: list[Row] = [
        [
            *[""] * (keys - 1),
            Cell("Timing", span=2),
            "",
            Cell("Set-up", span=2),
            Cell("One query", span=3),
            "",
        ],
        [*map(labels.label, points.keys), "Runs", "Fidelity", "Scale", "Result", *_COSTS.values()],
    ]
    caption = "Costs, as the median of the runs that were right."
    if len(points.ok) > grouping.levels(points.ok, points.keys):
        caption += " Small print gives the least and the greatest."
    firsts = [labels.phrase(dict(list(values.items())[: len(points.keys) // 2])) for values, _ in points.each]
    rules = [index for index in range(1, len(firsts)) if firsts[index] != firsts[index - 1]]
    note = (
        "Scale is the time scale. Result counts items. CPU is summed over the parties, and memory is the "
        "largest party's peak."
    )
    return Table(points.experiment.name, caption, header, rows, pd.DataFrame(records), keys, [note], rules)


def _cost_cell(column: str, costs: "pd.Series[float]") -> Cell:
    median = labels.show(column, costs.median())
    spread = units.span(costs, lambda value: labels.show(column, value))
    return Cell(median, "" if spread == median else spread)
