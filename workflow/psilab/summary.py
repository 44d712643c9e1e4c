"""What a command prints about a plan and its results, and the exit status that they come to."""

import statistics
import sys
from collections import Counter
from typing import Any

from psilab.errors import plural, shorten
from psilab.folder import Folder, outcome
from psilab.plan.build import Plan
from psilab.study.quantities import show_bytes, show_rate, show_seconds

_MOST_ROWS = 30
_MOST_FAULTS = 10


def name_of(row: dict[str, Any], plan: Plan) -> str:
    """A point's experiment, and the values that tell it from the experiment's other points."""
    swept = next(one["swept"] for one in plan.manifest["experiments"] if one["name"] == row["experiment"])
    values = row | {"fidelity": plan.runs[row["run_id"]].spec["fidelity"]}
    parts = [_shown(column, values[column]) for column in swept if values[column] not in (None, False)]
    return shorten(" ".join([row["experiment"], *parts]), 100)


def _shown(column: str, value: Any) -> str:
    if column in ("protocol", "preset", "network", "fidelity", "topology", "server_groups"):
        return str(value)
    if column in ("bandwidth", "rtt"):
        return show_rate(value) if column == "bandwidth" else show_seconds(value)
    short = column.removesuffix("_size").removeprefix("options.").removeprefix("sets.")
    return short if value is True else f"{short}={value}"


def print_notes(plan: Plan) -> None:
    notes = [note for experiment in plan.manifest["experiments"] for note in experiment["notes"]]
    for note in dict.fromkeys([*plan.manifest["notes"], *notes]):
        print(f"Note: {note}", flush=True)


def print_table(rows: list[list[str]], left: int = 1) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(w) if i < left else cell.rjust(w)
            for i, (cell, w) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


def conclude(plan: Plan, folder: Folder) -> int:
    """Prints the summary, with the report's path last, and gives the exit status."""
    counts: Counter[str] = Counter()
    faults: dict[str, None] = {}
    table = [["Median of each", "fidelity", "set-up", "sent", "a query", "sent", "items"]]
    for row in plan.run_rows:
        found = (outcome(folder.record(row["run_id"], repeat)) for repeat in range(1, row["repeats"] + 1))
        records = [record for record in found if record]
        counts.update(record["status"] for record in records)
        for record in records:
            if record["status"] != "ok" or record["reason"]:
                faults[f"{record['status']}: {name_of(row, plan)}: {record['reason']}"] = None
        if good := [record for record in records if record["status"] == "ok"]:
            table.append([name_of(row, plan), good[0]["fidelity"], *_medians(good)])
    batches = [batch for job_id in plan.trials if (batch := outcome(folder.trials(job_id)))]
    lost = [record for record in batches if record["status"] != "ok"]
    faults |= {f"failed: hashing trials: {record['reason']}": None for record in lost}

    if 1 < len(table) <= _MOST_ROWS + 1:
        print()
        print_table(table, left=2)
    print(flush=True)
    for fault in list(faults)[:_MOST_FAULTS]:
        print(fault, file=sys.stderr)
    if len(faults) > _MOST_FAULTS:
        print(f"... and {len(faults) - _MOST_FAULTS} more, each with its reason in runs.csv", file=sys.stderr)
    if counts:
        tally = ", ".join(f"{counts[s]:,} {s}" for s in ("ok", "wrong", "failed", "skipped") if counts[s])
        print(f"{plural(counts.total(), 'run')}: {tally}.")
    if batches:
        print(f"Hashing jobs: {len(batches) - len(lost):,} of {len(batches):,} done.")
    print(folder.report if folder.report.exists() else folder.root)
    all_skipped = counts and counts["skipped"] == counts.total() and not plan.trial_groups
    return 1 if counts["wrong"] or counts["failed"] or lost or all_skipped else 0


def _medians(records: list[dict[str, Any]]) -> list[str]:
    def median(column: str) -> float:
        return float(statistics.median(record[column] for record in records))

    return [
        show_seconds(median("setup_seconds")),
        show_bytes(median("setup_bytes")),
        show_seconds(median("online_seconds")),
        show_bytes(median("online_bytes")),
        f"{median('result_size'):,.0f}",
    ]
