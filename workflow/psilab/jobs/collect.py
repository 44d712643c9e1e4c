"""Gathers the records of the plan's own jobs, and of no others, into the three tables."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from psilab import engine, lab
from psilab.errors import Refusal
from psilab.files import read_json, write_json
from psilab.folder import MEASUREMENT_COLUMNS, Folder
from psilab.jobs import events
from psilab.jobs.csv_files import join_csv, write_csv

Row = dict[str, Any]
_FELL_BACK = "Some runs are {}, since their links could not be emulated. runs.csv has the reasons."


def main(folder: Folder, plan_id: str) -> None:
    events.doing(folder, "collecting the results")
    plan = read_json(folder.plan(plan_id))
    folder.collected.unlink(missing_ok=True)
    folder.report.unlink(missing_ok=True)
    shutil.rmtree(folder.shared_executions, ignore_errors=True)
    notes: dict[str, None] = dict.fromkeys(plan["manifest"]["notes"])
    write_csv(folder.table("runs"), plan["run_columns"], _run_rows(folder, plan, notes))
    join_csv(folder.table("measurements"), MEASUREMENT_COLUMNS, _measurement_files(folder, plan))
    write_csv(folder.table("hashing"), plan["hashing_columns"], _hashing_rows(folder, plan, notes))
    write_json(folder.manifest, plan["manifest"] | {"notes": list(notes)})
    write_json(
        folder.collected, {"status": "ok", "content": plan["content"], "plan": plan_id, "at": time.time()}
    )


def _run_rows(folder: Folder, plan: dict[str, Any], notes: dict[str, None]) -> Iterator[Row]:
    for row in plan["run_rows"]:
        for repeat in range(1, row["repeats"] + 1):
            record = read_json(folder.record(row["run_id"], repeat))
            if record["status"] == "ok" and record["reason"]:
                notes[_FELL_BACK.format(record["fidelity"])] = None
            yield row | record | {"machine": record["machine"]["name"]}


def _measurement_files(folder: Folder, plan: dict[str, Any]) -> Iterator[Path]:
    repeats = ((row["run_id"], n) for row in plan["run_rows"] for n in range(1, row["repeats"] + 1))
    for run_id, repeat in dict.fromkeys(repeats):
        if read_json(folder.record(run_id, repeat))["status"] in ("ok", "wrong"):
            yield folder.measurements(run_id, repeat)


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
