"""How a paper says which runs fill a cell of its tables, with what, and where the cell goes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from psilab_analysis.papers.printed import Printed
from psilab_analysis.papers.runs import Run

UNITS = {"s": 1.0, "ms": 1e-3, "MiB": 2.0**20, "MB": 1e6, "GB": 1e9}  # a value in any other is a count
FACTOR = "x"  # the unit of a speed-up


@dataclass(frozen=True)
class Need:
    """What a run must have to fill a cell."""

    wanted: str  # It follows "a run of cm25 with", or "a run of" where it is the protocol.
    met_by: Callable[[Run], bool]


@dataclass(frozen=True)
class Recipe:
    needs: Sequence[Need]  # the protocol first
    value: Callable[[Run], float]  # in seconds or bytes
    queries: float | None = None  # runs with this many are preferred
    shares_setup: bool = False  # the value holds the set-up's cost, divided by those queries
    modelled: bool = False  # by the paper's own formula, from our bytes
    scales_bytes: bool = False  # An extrapolated run of this protocol sends only a part of each message.
    faster_than: Printed | None = None  # For a speed-up: the cell whose time is divided by the value.
    impossible: str = ""  # why no run can fill the cell


@dataclass(frozen=True)
class Place:
    """A cell's headings. Panels are stacked, and share all levels of column headings but the last."""

    row: tuple[str, ...]
    column: tuple[str, ...]
    panel: str = ""  # where `row_headings` is empty, the heading of the rows


@dataclass(frozen=True)
class PaperTable:
    title: str
    caption: str
    row_headings: Sequence[str]
    place: Callable[[Printed], Place]
    recipe: Callable[[Printed], Recipe]
    notes: str  # a line for each paragraph
    hardware: str  # where the paper's times come from
    # What the paper's text says, for cells that do not say it themselves.
    item_bits: float = math.nan
    threads: float = math.nan
    unit: Callable[[Printed], str] = lambda cell: cell.unit  # Some papers print MB for MiB, or the reverse.
    own_keys: Sequence[str] = ()  # parameters that the table itself varies, so that a preset may be overruled
    # By protocol, the paper's parameters that no preset holds.
    parameters: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    side_by_side: bool = False  # measured, published and ratio in a column each, rather than in one cell
    # Our changes to the paper's protocol, by name. Each gets a table of its own, against the same figures.
    variants: Mapping[str, Callable[[Printed], Recipe]] = field(default_factory=dict)
    # For a protocol of the table, another that fills its cells where the study has no run of it.
    substitutes: Mapping[str, str] = field(default_factory=dict)
