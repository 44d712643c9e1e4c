"""The section of a `bin-load` experiment, and the two published tables of such bounds."""

import math

import pandas as pd

from psilab_analysis import units
from psilab_analysis.document import Block, Cell, Figure, Paragraph, Row, Section, Table
from psilab_analysis.hashing.panels import MOST_LINES, count_axis, left_off, shared_legend
from psilab_analysis.hashing.rows import (
    SETTINGS,
    best,
    fixed_facts,
    groups,
    label,
    power,
    shown,
    varying,
    where,
)
from psilab_analysis.published.figures import published
from psilab_analysis.style import colours, new_figure

_KEYS = ("functions", "bins", "failure_bits", "items")
_TITLES = {"clr17-table1": "clr17, Table 1", "dopsi26-table5": "dopsi26, Table 5"}


def bin_load_blocks(name: str, rows: pd.DataFrame) -> list[Block]:
    rows = rows.assign(mean_bin_load=rows["load"] * rows["functions"])
    return [fixed_facts(rows, _KEYS), *_figures(name, rows), _table(name, rows)]


def _figures(name: str, rows: pd.DataFrame) -> list[Figure]:
    keys = varying(rows, _KEYS)
    x = next((key for key in ("items", "bins") if key in keys), None)
    rows = rows[rows["items"] > 0]
    if x is None or rows.empty:
        return []
    others = [key for key in keys if key != x]
    lines = groups(rows.sort_values(x), others, sort=True)
    figure, (axes,) = new_figure(height=2.3)
    for line, colour in zip(lines, colours(min(len(lines), MOST_LINES)), strict=False):
        excess = line["max_bin_load"] - line["mean_bin_load"]
        bound = line["method"] == "bound"
        axes.plot(line[x][bound], excess[bound], ".-", color=colour, label=label(line, others))
        axes.plot(line[x][~bound], excess[~bound], "o", color=colour, markerfacecolor="none")
    axes.set_ylabel("Balls above the mean load")
    if (rows["max_bin_load"] > rows["mean_bin_load"]).all():
        axes.set_yscale("log")
    count_axis(axes, list(rows[x]), SETTINGS[x])
    shared_legend(figure, [axes])
    caption = (
        "How far the fullest bin lies above the mean. Lines are the bound; circles the most in any "
        "simulated throw."
    )
    return [Figure(name, caption + left_off(len(lines), MOST_LINES, "lines"), figure)]


def _table(name: str, rows: pd.DataFrame) -> Table:
    keys = varying(rows, _KEYS) or ["items"]
    body: list[Row] = []
    for point in groups(rows, keys):
        bound, seen = best(point, "bound"), best(point, "counted")
        simulated = (
            [units.number(seen.max_bin_load), units.count(seen.trials)] if seen else [units.MISSING] * 2
        )
        exact = [units.digits(bound.mean_bin_load), units.number(bound.max_bin_load), power(bound.rate)]
        body.append([*(shown(point[key].iloc[0]) for key in keys), *exact, *simulated])
    header = [
        *(SETTINGS[key] for key in keys),
        "Mean load",
        "Bound",
        "Exceeded at most",
        "Fullest seen",
        "Throws",
    ]
    caption = "The exact bound on the fullest bin, beside simulated throws of functions × items balls."
    return Table(name, caption, [header], body, rows, keys=len(keys))


def bin_bound_table(name: str, rows: pd.DataFrame) -> Section:
    bounds = where(rows, method="bound")
    ours = {
        (row["bins"], row["functions"] * row["items"], row["failure_bits"]): row["max_bin_load"]
        for _, row in bounds.iterrows()
    }
    cells = published(name).rename(columns={"value": "published"})
    for column in ("bins", "large_size", "balls", "stat_security"):
        cells[column] = cells[column].astype(int)
    cells["measured"] = [
        ours.get(key, math.nan)
        for key in zip(cells["bins"], cells["balls"], cells["stat_security"], strict=True)
    ]
    cells["ratio"] = cells["measured"] / cells["published"]
    sizes = sorted(cells["large_size"].unique())
    body: list[Row] = []
    for line in groups(cells, ["bins", "stat_security"], sort=True):
        keys = [units.count(line["bins"].iloc[0]), units.power_of_two(-line["stat_security"].iloc[0])]
        line = line.sort_values("large_size")
        body.append([*keys, *map(_cell, line["measured"], line["published"])])
    header: list[Row] = [
        [Cell("", span=2), Cell("Items, each in 3 bins", span=len(sizes))],
        ["Bins", "Failure", *(units.power_of_two(math.log2(size)) for size in sizes)],
    ]
    data = cells[["bins", "large_size", "balls", "stat_security", "measured", "published", "ratio"]]
    caption = (
        "The smallest load that no bin exceeds, by the exact binomial tail. Under ours is the published one."
    )
    table = Table(name, caption, header, body, data, keys=2)
    return Section(f"{_TITLES[name]}: bin sizes for simple hashing", [_verdict(cells), table])


def _cell(measured: float, printed: float) -> Cell:
    if math.isnan(measured):
        return Cell("not run", units.number(printed), "muted")
    return Cell(units.number(measured), units.number(printed), "plain" if measured == printed else "warning")


def _verdict(cells: pd.DataFrame) -> Paragraph:
    run = cells.dropna(subset="measured")
    differing = run[run["measured"] != run["published"]]
    sentences = [f"{len(run) - len(differing)} of the {len(cells)} cells agree exactly."]
    if len(run) < len(cells):
        sentences.append(f"The study leaves out {len(cells) - len(run)}.")
    for _, cell in differing.iterrows():
        fault = (
            "is exceeded too often"
            if cell["published"] < cell["measured"]
            else "is safe, but more than is needed"
        )
        sentences.append(
            f"For {units.count(cell['large_size'])} items in {units.count(cell['bins'])} bins at "
            f"{units.power_of_two(-cell['stat_security'])}, the paper's own equation gives "
            f"{cell['measured']:,.0f}: the printed {cell['published']:,.0f} {fault}."
        )
    return Paragraph(" ".join(sentences))
