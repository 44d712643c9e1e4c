"""Figures 6 and 7 of Paik et al., from the cells of their tables: ours in solid lines, theirs dotted."""

import math
from collections.abc import Mapping, Sequence

import matplotlib.figure
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from psilab_analysis import grouping, style, timing
from psilab_analysis.document import Figure
from psilab_analysis.plots.axes import add_footnote, add_legend, key_axis, value_axis
from psilab_analysis.published.dopsi26 import EQUALITY_TESTS, LINKS, NAMES
from psilab_analysis.published.matching import Match
from psilab_analysis.published.recipes import UNITS

Matches = Mapping[str, Sequence[Match]]  # by table
_SETTINGS = {"dopsi26-table7": "1 item", "dopsi26-table2": "2,048 items"}
_THEIRS = "The paper's times come from other hardware, with 32 threads."


def scaling_figure(tables: Matches) -> Figure:
    matches = tables["dopsi26-table6"]
    cells = _frame(matches)
    drawing, grid = style.new_figure(1, 3, height=2.2)
    colours = dict(zip(EQUALITY_TESTS, style.PALETTE, strict=False))
    _draw(grid[0], cells[cells["phase"] == "server"], "large_size", "seconds", "preset", colours)
    _draw(grid[1], cells[cells["phase"] == "aggregation"], "servers", "seconds", "preset", {"": style.INK})
    _draw(grid[2], cells[cells["metric"] == "comm"], "servers", "bytes", "preset", {"": style.INK})
    for axes, title in zip(
        grid, ("A server's evaluation", "The leader's aggregation", "Traffic of a query"), strict=True
    ):
        axes.set_title(title)
    _explain(drawing, {EQUALITY_TESTS[name]: colour for name, colour in colours.items()}, matches)
    return Figure(
        "dopsi26-fig6", "The paper's Figure 6: how costs grow with a set, and with the servers.", drawing
    )


def latency_figure(tables: Matches) -> Figure:
    names = [name for name in _SETTINGS if name in tables]
    drawing, grid = style.new_figure(len(names), len(LINKS), height=1.9 * len(names))
    colours = dict(zip(NAMES, style.PALETTE, strict=False))
    panels = iter(grid)
    shown: dict[str, str] = {}
    for name in names:
        cells = _frame(tables[name])
        computing = cells[cells["metric"] == "compute_time"].groupby(["protocol", "servers"])["theirs"].sum()
        for link, (rate, _, _) in LINKS.items():
            # The paper adds its three columns. We timed the whole, in the run behind the network's cell.
            totals = cells[cells["network"] == link].join(
                computing.rename("computing"), on=["protocol", "servers"]
            )
            totals = totals.assign(theirs=totals["theirs"] + totals["computing"], ours=totals["whole"])
            _draw(axes := next(panels), totals, "servers", "seconds", "protocol", colours, room=40)
            axes.set_title(f"{_SETTINGS[name]} at {rate}")
        shown |= {NAMES[protocol]: colours[protocol] for protocol in cells["protocol"].unique()}
    _explain(drawing, shown, [match for name in names for match in tables[name]])
    return Figure(
        "dopsi26-fig7", "The paper's Figure 7: one query from start to end, at 2²⁰ items a server.", drawing
    )


def _frame(matches: Sequence[Match]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **match.printed,
            "theirs": match.printed["value"] * UNITS[match.printed["unit"]],
            "ours": match.measured * UNITS[match.printed["unit"]],
            "whole": pd.Series([run.row["online_seconds"] for run in match.runs] or [math.nan]).median(),
            "hollow": "extrapolated" in match.method,
        }
        for match in matches
    )


def _draw(
    axes: Axes, cells: pd.DataFrame, x: str, y: str, key: str, colours: Mapping[str, str], room: int = 24
) -> None:
    for values, line in grouping.groups(cells, [key]):
        colour, ours = colours[values[key]], line.dropna(subset=["ours"])
        axes.plot(line[x], line["theirs"], color=colour, linestyle=":", linewidth=1.1)
        axes.plot(ours[x], ours["ours"], color=colour)
        faces = ["white" if hollow else colour for hollow in ours["hollow"]]
        axes.scatter(
            ours[x], ours["ours"], s=14, facecolors=faces, edgecolors=colour, linewidths=0.9, zorder=3
        )
    key_axis(axes, x, cells[x], log=True, room=room)
    value_axis(axes, "y", y, pd.concat([cells["theirs"], cells["ours"]]).dropna(), log=True)


def _explain(drawing: matplotlib.figure.Figure, colours: Mapping[str, str], matches: Sequence[Match]) -> None:
    entries = {name: Line2D([], [], color=colour) for name, colour in colours.items()}
    entries["ours"] = Line2D([], [], color=style.GREY, marker="o")
    entries["extrapolated"] = Line2D([], [], color=style.GREY, marker="o", markerfacecolor="white")
    entries["the paper's"] = Line2D([], [], color=style.GREY, linestyle=":")
    add_legend(drawing, list(entries.values()), list(entries), "")
    rows = pd.DataFrame([run.row for match in matches for run in match.runs])
    add_footnote(drawing, f"{timing.statement(rows)} {_THEIRS}" if len(rows) else "No run fills this figure.")


# Each figure, with the tables that it draws on.
FIGURES = {("dopsi26-table6",): scaling_figure, ("dopsi26-table2", "dopsi26-table7"): latency_figure}
