"""Checks one repeat's results, writes them out in the users' spelling, and writes its record last."""

from pathlib import Path
from typing import Any

from psilab.errors import Refusal
from psilab.files import atomic, read_json, write_json
from psilab.folder import FORMAT_VERSION, Folder
from psilab.jobs import costs, events
from psilab.jobs.verdict import Verdict
from psilab.sets import storage
from psilab.sets.arithmetic import Items
from psilab.study.quantities import show_seconds


def main(folder: Folder, run_id: str, repeat: str) -> None:
    job = read_json(folder.job(run_id))
    place = folder.run(run_id, int(repeat))
    record = {"format_version": FORMAT_VERSION, "run_id": run_id, "repeat": int(repeat)}
    record |= read_json(folder.execution(run_id, repeat)) | {"versions": job["versions"]}
    if record["status"] == "ok":
        try:
            record |= _verify(folder, place, job["spec"])
        except storage.Damaged as fault:
            record |= {"status": "failed", "reason": f"party {job['spec']['output_party']}: {fault}"}
    if record["status"] in ("ok", "wrong"):
        traces = {role: read_json(place / f"trace-{role}.json") for role in job["spec"]["threads"]}
        record |= costs.cost_columns(traces, len(job["spec"]["small_sizes"]))
        record["measurements"] = [list(row.values()) for row in costs.measurements(traces)]
    write_json(folder.record(run_id, int(repeat)), record)
    took = (
        f", {show_seconds(float(str(record['online_seconds'])))} a query" if record["status"] == "ok" else ""
    )
    events.done(
        folder, f"{job['name']}{f' (repeat {repeat})' if repeat != '1' else ''}: {record['status']}{took}"
    )


def _verify(folder: Folder, place: Path, spec: dict[str, Any]) -> dict[str, Any]:
    verdict = Verdict()
    large, large_spellings = _input_set(folder, spec["sets"]["large"])
    for query, set_id in enumerate(spec["sets"]["small"], 1):
        small, small_spellings = _input_set(folder, set_id)
        result = _result(place / f"result-{query}.items", small.item_bits)
        own, other = (small, large) if spec["output_party"] == "small" else (large, small)
        verdict.add(result, own, other, spec["result"])
        own_spellings, other_spellings = (
            (small_spellings, large_spellings) if own is small else (large_spellings, small_spellings)
        )
        # An item that the party holds is spelled its way, also where that is the folded form.
        held = {key.decode() for key in own.keys} if other_spellings else set()
        spellings = {item: text for item, text in other_spellings.items() if item not in held} | own_spellings
        with atomic(place / ("output.txt" if query == 1 else f"output-{query}.txt")) as file:
            file.writelines(result.lines(spellings))
    found = {key: getattr(verdict, key) for key in ("result_size", "false_positives", "false_negatives")}
    if faults := verdict.faults(spec["guarantees"].get("false_matches_log2")):
        found |= {"status": "wrong", "reason": f"the result has {' and '.join(faults)}"}
    return found


def _input_set(folder: Folder, set_id: str) -> tuple[Items, dict[str, str]]:
    try:
        items = Items.of(storage.load(folder.items(set_id)))
    except storage.Damaged as fault:
        raise Refusal(f"{fault}. Delete {folder.items(set_id)}, and it will be made again.") from None
    return items, read_json(folder.spellings(set_id)) if folder.spellings(set_id).exists() else {}


def _result(path: Path, item_bits: int) -> Items:
    if not path.exists():
        raise storage.Damaged(f"it wrote no {path.name}")
    stored = storage.load(path)
    if stored.item_bits != item_bits:
        raise storage.Damaged(f"{path.name} holds another kind of item than the sets")
    return Items.of(stored)
