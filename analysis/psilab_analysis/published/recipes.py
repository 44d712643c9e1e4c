"""How a paper says which runs fill a cell of its tables, with what, and where the cell goes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Printed = Mapping[str, Any]  # one row of a published file


@dataclass(frozen=True)
class Run:
    """One repeat of a run."""

    row: Mapping[str, Any]  # of runs.csv
    parameters: Mapping[str, Any]
    impaired: bool  # its link has jitter, loss or slow start
    totals: Mapping[tuple[str, str, str], float]  # of measurements.csv, by phase, metric and party

    def spent(self, phase: str, metric: str, party: str | None = None) -> float:
        """A party's total, or all parties', in the set-up or the mean query. NaN if none was recorded."""
        if not self.totals:
            return math.nan
        total = sum(
            value
            for key, value in self.totals.items()
            if key[:2] == (phase, metric) and party in (None, key[2])
        )
        return total / float(self.row["queries"]) if phase == "online" else total


@dataclass(frozen=True)
class Need:
    """What a run must be to fill a cell, and the reason to give when none is."""

    reason: str
    met_by: Callable[[Run], bool]


@dataclass(frozen=True)
class Recipe:
    needs: Sequence[Need]  # from the broadest to the narrowest
    value: Callable[[Run], float]  # in seconds or bytes
    queries: float | None = None  # runs with this many are preferred
    shares_setup: bool = False  # the value holds the set-up's cost, divided by those queries
    modelled: bool = False  # by the paper's own formula, from our bytes


@dataclass(frozen=True)
class Place:
    """A cell's headings. Panels are stacked, and share all levels of column headings but the last."""

    row: tuple[str, ...]
    column: tuple[str, ...]
    panel: str = ""


@dataclass(frozen=True)
class PaperTable:
    title: str
    caption: str
    row_headings: Sequence[str]
    place: Callable[[Printed], Place]
    recipe: Callable[[Printed], Recipe]
    hardware: str  # where the paper's times come from
    notes: Sequence[str] = ()
    side_by_side: bool = False  # measured, published and ratio in a column each, rather than in one cell
    # Our changes to the paper's protocol, by name. Each gets a table of its own, against the same figures.
    variants: Mapping[str, Callable[[Printed], Recipe]] = field(default_factory=dict)


def on_link(name: str, bandwidth: float, rtt: float) -> Need:
    """A link is known by its rate and round trip, whatever a study calls it."""
    return Need(
        f"no run on a plain link of {name} with a round trip of {rtt * 1e3:g} ms",
        lambda run: (
            not run.impaired
            and math.isclose(run.row["bandwidth"], bandwidth)
            and math.isclose(run.row["rtt"], rtt)
        ),
    )
