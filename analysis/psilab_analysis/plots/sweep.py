"""Chooses and draws the plot that fits what an experiment swept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib.figure
import pandas as pd

from psilab_analysis import grouping, labels, style, timing
from psilab_analysis.document import Figure
from psilab_analysis.plots.axes import add_footnote, key_axis, value_axis, wants_log, wrapped
from psilab_analysis.plots.panels import MOST_SERIES, Series, draw_bars, draw_lines, numbered
from psilab_analysis.points import Points, insecure_warning

_MOST_FACETS = 7
_MOST_BARS = 40
_SIZES = ("small_size", "large_size")
_PHASES = {"setup": "The set-up", "online": "One query"}


@dataclass(frozen=True)
class Roles:
    """What each swept key becomes in the plot."""

    x: str | None  # None: no key is a number, so the plot has bars
    series: list[str]
    others: list[str]  # a panel for each combination, or a group of bars


def is_variant(rows: pd.DataFrame, key: str) -> bool:
    """Whether a key chooses between ways to do a job, rather than describing the job."""
    tuning = key.startswith(("options.", "fhe.", "hashing.")) and not grouping.is_numeric(rows, key)
    return tuning or key in ("protocol", "preset")


def choose_roles(rows: pd.DataFrame, keys: Sequence[str], phase: str) -> Roles:
    keys = grouping.varying(rows, keys)
    variants = [key for key in keys if is_variant(rows, key) or key == "machine"]
    # Of keys that go together, as in `cases`, one is enough. A set's size says more than what follows from it.
    ranked = sorted(keys, key=lambda key: (key not in variants, key not in _SIZES))
    rest = [key for key in grouping.fewest(rows, ranked, keys) if key not in variants]
    numbers = [key for key in rest if grouping.is_numeric(rows, key)]
    favourite = "large_size" if phase == "setup" else "small_size"
    x = max(numbers, key=lambda key: (rows[key].nunique(), key == favourite), default=None)
    rest = [key for key in rest if key != x]
    if x is None and not rest:
        return Roles(None, [], variants)
    if not variants and len(rest) > (x is None):
        variants = [min(rest, key=lambda key: (rows[key].nunique() > MOST_SERIES, key == "network"))]
    return Roles(x, variants, [key for key in rest if key not in variants])


def sweep_figure(points: Points, phase: str, name: str) -> Figure | None:
    """Time and traffic of the set-up or of a query. None where no run has them."""
    costs = (f"{phase}_seconds", f"{phase}_bytes")
    rows = points.ok.dropna(subset=list(costs))
    if rows.empty:
        return None
    roles = choose_roles(rows, points.keys, phase)
    shown, names = numbered(rows, roles.series, "series", MOST_SERIES)
    series = Series(names)
    subject = f"{_PHASES[phase]}, by {labels.named([*filter(None, [roles.x]), *roles.series, *roles.others])}"
    if roles.x:
        drawing, drawn = _lines(shown, roles.x, roles, costs, series)
    elif roles.others:
        shown, places = numbered(shown, roles.others, "place", _MOST_BARS // len(names))
        drawing, drawn = _bars(shown, places, costs, series), len(shown)
    else:
        drawing, drawn, subject = _phases(shown, series), len(shown), "The set-up and one query"
    series.explain(drawing, lines=roles.x is not None)
    add_footnote(drawing, f"{timing.statement(rows)} {insecure_warning(rows)}")
    caption = f"{points.experiment.title}. {subject}."
    if len(rows) > grouping.levels(rows, points.keys):
        caption += " Medians, with whiskers from the least to the greatest repeat."
    if drawn < len(rows):
        caption += f" There is room for {drawn:,} of the {len(rows):,} runs; the table has all."
    return Figure(name, caption, drawing)


def _lines(
    rows: pd.DataFrame, x: str, roles: Roles, costs: Sequence[str], series: Series
) -> tuple[matplotlib.figure.Figure, int]:
    rows, _ = numbered(rows, roles.others, "place", _MOST_FACETS)
    panels: list[tuple[str, str, pd.DataFrame, Series | None]] = []
    for cost in costs:
        facets, colours = roles.others, roles.series
        if not labels.is_time(cost):
            # Traffic is exact, so equal panels and lines that would hide each other are drawn once.
            needed = grouping.fewest(rows, [x, *colours, *facets], [x, cost])
            facets = [key for key in facets if key in needed]
            colours = colours if set(colours) & set(needed) else []
        unused = [key for key in (*roles.series, *roles.others) if key not in (*colours, *facets)]
        for values, group in grouping.groups(rows, facets):
            title = labels.phrase(values) or (f"any {labels.named(unused)}" if unused else "")
            panels.append((cost, title, group, series if colours == roles.series else None))
    columns = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 3 if len(panels) <= 9 else 4
    depth = math.ceil(len(panels) / columns)
    drawing, grid = style.new_figure(depth, columns, height=2.1 if depth == 1 else 1.7 * depth)
    for axes, (cost, title, group, coloured) in zip(grid, panels, strict=False):
        draw_lines(axes, group, x, cost, coloured)
        key_axis(axes, x, rows[x], wants_log(rows[x]), most_ticks=12 // columns)
        value_axis(axes, "y", cost, rows[cost], wants_log(rows[cost]))
        axes.set_title(wrapped(labels.label(cost) + (f": {title}" if title else ""), 96 // columns, 3))
    for axes in grid[len(panels) :]:
        axes.remove()
    return drawing, len(rows)


def _bars(
    rows: pd.DataFrame, places: Sequence[str], costs: Sequence[str], series: Series
) -> matplotlib.figure.Figure:
    depth = max(0.26, 0.15 * rows.groupby("place")["series"].nunique().max() + 0.06)
    drawing, grid = style.new_figure(1, len(costs), height=0.55 + depth * len(places), sharey=True)
    for axes, cost in zip(grid, costs, strict=True):
        draw_bars(axes, rows, cost, places, series, flat=True)
        value_axis(axes, "x", cost, rows[cost] * 1.12, log=False)  # room for the bars' labels
        axes.set_title(labels.label(cost))
    return drawing


def _phases(rows: pd.DataFrame, series: Series) -> matplotlib.figure.Figure:
    """With nothing swept, the set-up stands beside a query."""
    stacked = pd.concat(
        rows.assign(place=place, seconds=rows[f"{phase}_seconds"], bytes=rows[f"{phase}_bytes"])
        for place, phase in enumerate(_PHASES)
    )
    return _bars(
        stacked.dropna(subset=["seconds", "bytes"]), list(_PHASES.values()), ("seconds", "bytes"), series
    )
