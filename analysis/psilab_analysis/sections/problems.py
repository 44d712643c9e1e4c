"""The runs that were wrong, failed or were skipped, with their reasons."""

import pandas as pd

from psilab_analysis import grouping, labels, units
from psilab_analysis.document import Cell, Row, Table, Tone
from psilab_analysis.points import STATUSES, Points

_LONGEST_REASON = 400


def tone_of(rows: pd.DataFrame) -> Tone:
    statuses = set(rows["status"])
    return "good" if statuses == {"ok"} else "warning" if statuses <= {"ok", "skipped"} else "bad"


def problems(rows: pd.DataFrame, keys: list[str]) -> list[grouping.Group]:
    """The runs that are not ok, by status, reason and the given keys. The gravest come first."""
    found = grouping.groups(rows[rows["status"] != "ok"], ["status", "reason", *keys])
    gravity = {status: rank for rank, status in enumerate(STATUSES)}
    return sorted(found, key=lambda group: gravity.get(group[0]["status"], 0))


def status_cell(rows: pd.DataFrame) -> Cell:
    return Cell(f"{len(rows):,} {rows['status'].iloc[0]}", tone=tone_of(rows))


def reason_of(rows: pd.DataFrame, longest: int = _LONGEST_REASON) -> str:
    reason = " ".join(rows["reason"].iloc[0].split())
    if not reason and rows["status"].iloc[0] == "wrong":
        return wrong_items(rows)
    return reason[: longest - 1] + "…" if len(reason) > longest else reason or "No reason was recorded."


def wrong_items(rows: pd.DataFrame) -> str:
    positives, negatives = (int(rows[column].sum()) for column in ("false_positives", "false_negatives"))
    return f"{units.plural(positives, 'false positive')} and {units.plural(negatives, 'false negative')}"


def problems_table(points: Points) -> Table | None:
    rows: list[Row] = []
    for _, group in problems(points.rows, []):
        where = [labels.phrase(values) for values, _ in grouping.groups(group, points.keys)]
        more = f"; and {len(where) - 3:,} more" if len(where) > 3 else ""
        runs = units.listed([f"runs/{run}" for run in group["run_id"].unique() if run], 3)
        skipped = group["status"].iloc[0] == "skipped"
        setting = Cell("; ".join(where[:3]) + more or "the only one", "" if skipped else runs)
        rows.append([status_cell(group), setting, reason_of(group)])
    return Table("", "", [["Runs", "Setting", "Reason"]], rows, keys=3) if rows else None
