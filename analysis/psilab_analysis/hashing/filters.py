"""The section of a `filter` experiment, and ra18's Table 3."""

import math
from typing import Any

import pandas as pd

from psilab_analysis import units
from psilab_analysis.document import Block, Cell, Row, Section, Table
from psilab_analysis.hashing.rows import best, groups, where
from psilab_analysis.published.figures import published

_SHAPE = ["items", "bins", "bucket_size", "fingerprint_bits"]
_NUMBERS = ["bucket_size", "fingerprint_bits", "filters", "expected_rate", "reached_load"]


def _numeric(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{column: pd.to_numeric(rows[column], errors="coerce") for column in _NUMBERS})


def _percent(rate: float) -> str:
    return f"{100 * rate:.2e}" if 0 < rate < 1e-8 else units.digits(100 * rate)


def _rate_cell(row: Any) -> Cell:
    if row is None or not row.trials:
        return Cell(units.MISSING, "" if row is None else "no filter took the items", tone="muted")
    if row.side:
        return Cell(f"≤ {_percent(row.rate)}", "none seen")
    return Cell(_percent(row.rate), f"{_percent(row.ci_low)} to {_percent(row.ci_high)}")


def filter_blocks(name: str, rows: pd.DataFrame) -> list[Block]:
    rows = _numeric(rows)
    lines: list[Row] = []
    for point in groups(rows, _SHAPE):
        measured, bound = best(point, "counted"), best(point, "bound")
        trials, expected, filters, reached = (
            getattr(measured, key, math.nan) for key in ("trials", "expected_rate", "filters", "reached_load")
        )
        lines.append(
            [
                *(units.count(getattr(bound, key)) for key in _SHAPE),
                *(units.digits(bound.load), units.count(trials)),
                *(_rate_cell(measured), _percent(expected), _percent(bound.rate)),
                *(units.number(filters), units.digits(reached), units.digits(bound.reached_load)),
            ]
        )
    header: list[Row] = [
        [*[""] * 5, Cell("False positives (%)", span=4), Cell("Reachable load", span=3)],
        [
            *("Items", "Buckets", "b", "v", "Load"),
            *("Look-ups", "Measured", "Formula", "Bound", "Filters", "Measured", "Limit"),
        ],
    ]
    note = (
        "A bucket holds b fingerprints of v bits. Small print is a 95% interval. The formula is about "
        "2b × load / 2^v, and the bound is that of a full filter. The measured load is the mean at the first "
        "item that finds no room. The limit is the one that large filters with long fingerprints approach."
    )
    return [Table(name, "Cuckoo filters of random items.", header, lines, rows, 0, [note])]


def ra18_table3(name: str, rows: pd.DataFrame) -> Section:
    rows = _numeric(rows)
    printed = published(name)
    rates = printed[printed["metric"] == "false_positive_rate"]
    columns = sorted(rates["small_size"].unique())
    lines: list[Row] = []
    records = []
    for items, buckets in printed[printed["metric"] == "buckets"][["large_size", "value"]].to_numpy():
        ours = best(where(rows, items=items, bins=buckets, bucket_size=3, fingerprint_bits=16), "counted")
        rate, low, high = (100 * getattr(ours, key, math.nan) for key in ("rate", "ci_low", "ci_high"))
        theirs = rates[rates["large_size"] == items].set_index("small_size")["value"].to_dict()
        cells = {asked: Cell(f"{value:.5f}", tone="muted") for asked, value in theirs.items()}
        shown = Cell(units.MISSING, "no such filter", tone="muted") if ours is None else _rate_cell(ours)
        lines.append(
            [*map(units.count, (items, buckets)), shown, *(cells.get(asked, "") for asked in columns)]
        )
        records += [
            {"large_size": items, "small_size": asked, "buckets": buckets, "measured": rate}
            | {"ci_low": low, "ci_high": high, "published": value, "ratio": rate / value, "unit": "%"}
            for asked, value in theirs.items()
        ]
    header: list[Row] = [
        ["", "", "", Cell("Published, by look-ups a filter", span=len(columns))],
        ["Items", "Buckets", "Ours", *map(units.count, columns)],
    ]
    caption = "False positives (%) of filters with 3 fingerprints of 16 bits a bucket, at a load of 2/3."
    note = (
        "The rate does not depend on the number of look-ups, so we give one, with its 95% interval. The "
        "paper's are means of 1,000 filters, and differ by chance: its 256 items saw 13 false positives."
    )
    table = Table(name, caption, header, lines, pd.DataFrame(records), 2, [note])
    return Section("ra18, Table 3: false positives of the filter", [table])
