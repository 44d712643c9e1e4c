"""Gathers the records of the plan's own jobs, and of no others, into the three tables."""

import csv
import io
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from psilab import engine, lab
from psilab.errors import Refusal
from psilab.files import atomic, read_json, write_json
from psilab.folder import MEASUREMENT_COLUMNS, Folder
from psilab.jobs import events

Row = dict[str, Any]
_FELL_BACK = "Some runs are modelled, since their links could not be emulated. runs.csv has the reasons."
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def main(folder: Folder, plan_id: str) -> None:
    events.doing(folder, "collecting the results")
    plan = read_json(folder.plan(plan_id))
    folder.collected.unlink(missing_ok=True)
    folder.report.unlink(missing_ok=True)
    notes: dict[str, None] = dict.fromkeys(plan["manifest"]["notes"])
    _write_csv(folder.table("runs"), plan["run_columns"], _run_rows(folder, plan, notes))
    _write_csv(folder.table("measurements"), MEASUREMENT_COLUMNS, _measurement_rows(folder, plan))
    _write_csv(folder.table("hashing"), plan["hashing_columns"], _hashing_rows(folder, plan, notes))
    write_json(folder.manifest, plan["manifest"] | {"notes": list(notes)})
    write_json(
        folder.collected, {"status": "ok", "content": plan["content"], "plan": plan_id, "at": time.time()}
    )


def _run_rows(folder: Folder, plan: dict[str, Any], notes: dict[str, None]) -> Iterator[Row]:
    for row in plan["run_rows"]:
        for repeat in range(1, row["repeats"] + 1):
            record = read_json(folder.record(row["run_id"], repeat))
            if record["status"] == "ok" and record["reason"]:
                notes[_FELL_BACK] = None
            how = {
                "machine": record["machine"]["name"],
                "setup_fidelity": record["fidelity"],
                "compute_method": record["fidelity"] and "measured",
            }
            yield row | record | how


def _measurement_rows(folder: Folder, plan: dict[str, Any]) -> Iterator[Row]:
    repeats = ((row["run_id"], n) for row in plan["run_rows"] for n in range(1, row["repeats"] + 1))
    for run_id, repeat in dict.fromkeys(repeats):
        for values in read_json(folder.record(run_id, repeat)).get("measurements", []):
            yield dict(zip(MEASUREMENT_COLUMNS, [run_id, repeat, *values], strict=True))


def _hashing_rows(folder: Folder, plan: dict[str, Any], notes: dict[str, None]) -> Iterator[Row]:
    for group in plan["trial_groups"]:
        records = [read_json(folder.trials(job_id)) for job_id in group["jobs"]]
        for record in records:
            if record["status"] != "ok":
                notes[f"Some trials of {group['experiment']} failed to run: {record['reason']}"] = None
        results = [record["result"] for record in records]
        try:
            rows = lab.rows(group["kind"], group["points"], group["seed"], results, engine.program())
        except lab.LabError as fault:
            raise Refusal(f"{group['experiment']}: {fault}") from None
        for index, row in rows:
            yield {"experiment": group["experiment"]} | group["cells"][index] | row


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with atomic(path) as file, io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    # An apostrophe keeps a spreadsheet from running text as a formula.
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
