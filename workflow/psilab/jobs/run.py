"""Runs one repeat of a protocol, and times it at the fidelity that was asked for."""

import dataclasses
import errno
import json
import os
from pathlib import Path
from typing import Any

import psilab_netsim as netsim
from psilab import engine, machine
from psilab.files import read_json, write_json, write_text
from psilab.folder import Folder
from psilab.jobs import costs, events

# Clocks are read a moment after the bytes that they time.
_FLOOR_TOLERANCE = 0.999


def main(folder: Folder, run_id: str, repeat: str) -> None:
    job = read_json(folder.job(run_id))
    place = folder.run(run_id, int(repeat))
    events.doing(folder, job["name"])
    folder.record(run_id, int(repeat)).unlink(missing_ok=True)
    write_text(folder.run(run_id) / "run.yaml", _yaml(job["spec"]))
    place.mkdir(exist_ok=True)
    for pattern in ("output*.txt", "result-*.items", "trace-*.json"):
        for earlier in place.glob(pattern):
            earlier.unlink()
    result: dict[str, Any] = {
        "status": "ok",
        "reason": "",
        "fidelity": None,
        "time_scale": None,
        "probes": [],
    }
    if job["skip"]:
        result |= {"status": "skipped", "reason": job["skip"]}
    else:
        try:
            result |= _Attempt(folder, run_id, place, job).run()
        except netsim.Unavailable as problem:
            reason = f"this machine cannot give fidelity {job['spec']['fidelity']}: {problem}"
            result |= {"status": "skipped", "reason": reason}
        except netsim.PartyFailed as fault:
            if os.strerror(errno.ENOSPC) in fault.reason:
                raise OSError(errno.ENOSPC, fault.reason) from None
            result |= {"status": "failed", "reason": f"party {fault.party}: {fault.reason}"}
    write_json(folder.execution(run_id, repeat), result | {"machine": machine.describe()})


class _Attempt:
    def __init__(self, folder: Folder, run_id: str, place: Path, job: dict[str, Any]) -> None:
        self._spec, self._timeout, self._place = job["spec"], job["timeout"], place
        link = netsim.Link(**self._spec["link"])
        # The study gives the small party's link. The large party's mirrors it, so each way has its rate.
        self._links = {"large": dataclasses.replace(link, up=link.down, down=link.up), "small": link}
        sets = {"large": [self._spec["sets"]["large"]], "small": self._spec["sets"]["small"]}
        self._commands: dict[str, list[str | Path | netsim.Endpoint | netsim.TimeScale]] = {
            role: [
                *(engine.program(), "party", folder.run(run_id) / "run.yaml", "--role", role),
                *("--listen" if role == "large" else "--connect", netsim.Endpoint("large")),
                *(word for set_id in set_ids for word in ("--set", str(folder.items(set_id)))),
                *("--out", place, "--time-scale", netsim.TimeScale(), "--sync"),
            ]
            for role, set_ids in sets.items()
        }

    def run(self) -> dict[str, Any]:
        fidelity, reason = self._spec["fidelity"], ""
        try:
            execution, traces = self._timed(fidelity)
        except netsim.Unavailable as problem:
            if not self._spec["may_fall_back"] or fidelity == "modelled":
                raise
            fidelity, reason = "modelled", f"modelled, since the link could not be emulated: {problem}"
            execution, traces = self._timed(fidelity)
        result = {
            "reason": reason,
            "fidelity": fidelity,
            "time_scale": execution.time_scale,
            "probes": [dataclasses.asdict(probe) for probe in execution.probes],
        }
        seconds = costs.stage_seconds(traces)
        for stage, floor in netsim.floor_seconds(self._links, traces).items():
            if seconds[stage] < floor * _FLOOR_TOLERANCE:
                name = f"query {stage}" if stage else "the set-up"
                reason = (
                    f"{name} took {seconds[stage]:.4g} s, but its bytes "
                    f"need {floor:.4g} s at the link's rate, so the timing cannot be right"
                )
                return result | {"status": "failed", "reason": reason}
        return result

    def _timed(self, fidelity: str) -> tuple[netsim.Execution, dict[str, Any]]:
        logs = self._place / "logs"
        if fidelity == "emulated":
            return netsim.emulate(self._links, self._commands, logs, self._timeout), self._traces()
        netsim.run_local(self._commands, logs, self._timeout)
        if fidelity == "replayed":
            timing = netsim.replay(self._links, self._traces(), self._timeout)
        else:
            timing = netsim.model(self._links, self._traces())
        for party, trace in timing.traces.items():
            write_json(self._place / f"trace-{party}.json", trace)
        return timing, timing.traces

    def _traces(self) -> dict[str, Any]:
        traces = {}
        try:
            for party in self._commands:
                traces[party] = read_json(self._place / f"trace-{party}.json")
            netsim.floor_seconds(self._links, traces)  # It checks that they are the traces of one run.
        except (FileNotFoundError, ValueError) as fault:
            raise netsim.PartyFailed(party, f"it left no usable trace: {fault}") from None
        return traces


def _yaml(content: dict[str, Any], indent: str = "") -> str:
    """JSON's scalars and lists are YAML too, which spares each run the import of a YAML library."""
    return "".join(
        f"{indent}{key}:\n{_yaml(value, indent + '  ')}"
        if isinstance(value, dict) and value
        else f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in content.items()
    )
