"""The rows of clr17's Tables 3 and 4, which its Table 5, cm25 and ra18 quote without their parameters."""

from functools import cache

from psilab_analysis.papers.needs import of_preset
from psilab_analysis.papers.printed import Printed, cells_of
from psilab_analysis.papers.recipes import Need

OWN_KEYS = ("options.partitions", "options.window")
# Table 5's psz16 sends 30 bytes for each of 2^24 items, which is three masks. ra18 quotes those rows.
RIVAL_PARAMETERS = {"psz16": {"hashing.functions": 3}}


def keys_of(row: Printed) -> dict[str, float]:
    return {key: getattr(row, key) for key in ("large_size", "small_size", "partitions", "window")}


def traffic_of(row: Printed) -> float:
    """In MB, both ways."""
    return sum(cell.value for cell in cells_of("clr17-table4", unit="MB", **keys_of(row)))


@cache
def row_sending(megabytes: float, large: float, small: float) -> Printed:
    """A cell of the row of Table 4 whose traffic is nearest to this."""
    rows = cells_of("clr17-table4", large_size=large, small_size=small, unit="MB")
    return min(rows, key=lambda row: abs(traffic_of(row) - megabytes))


def of_parameters(row: Printed) -> list[Need]:
    return [
        of_preset(row.preset),
        Need(
            f"{row.partitions:g} partitions, a window of {row.window:g}",
            lambda run: list(map(run.parameter, OWN_KEYS)) == [row.partitions, row.window],
        ),
        Need("the result at the small party", lambda run: run.spec.computation.output_party == "small"),
    ]
