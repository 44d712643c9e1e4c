"""Runs the engine without a network, for the fidelities that time its traces afterwards."""

import shutil
from pathlib import Path
from typing import Any

import psilab_netsim as netsim
from psilab import machine
from psilab.files import content_id, write_json
from psilab.folder import Folder
from psilab.jobs import parties, traces, turns
from psilab.sets import storage

_ONLY_TIMING = ("link", "links", "fidelity", "may_fall_back", "notes")


class Execution:
    """Runs that differ only in their links share one. A run that asks again gets a fresh one."""

    def __init__(
        self, folder: Folder, run_id: str, repeat: int, job: dict[str, Any], commander: parties.Commander
    ) -> None:
        self._spec, self._timeout, self._commander = job["spec"], job["timeout"], commander
        self._run_id, self._place = run_id, folder.run(run_id, repeat)
        computed = {key: value for key, value in self._spec.items() if key not in _ONLY_TIMING}
        self._kept = folder.execution_files(content_id("e", [computed, machine.name()]), repeat)
        users = sorted(path.name.removeprefix("used-by-") for path in self._kept.glob("used-by-*"))
        self.shared_with = [] if run_id in users else users

    def run(self) -> traces.Traces:
        """Leaves the results in the run's folder."""
        if not self.shared_with:
            shutil.rmtree(self._kept, ignore_errors=True)
            self._kept.mkdir(parents=True)
            self._execute()
        for result in self._kept.glob("result-*.items"):
            shutil.copyfile(result, self._place / result.name)
        if "servers" in self._spec:
            return traces.read_together(self._kept)
        return traces.read_apart(self._kept, ("large", "small"))

    def mark_used(self) -> None:
        (self._kept / f"used-by-{self._run_id}").touch()

    def _execute(self) -> None:
        if "in_turn" in self._spec:
            self._execute_in_turn()
        else:
            commands = self._commander.together if "servers" in self._spec else self._commander.apart
            netsim.run_local(commands(self._kept), self._place / "logs", self._timeout)

    def _execute_in_turn(self) -> None:
        servers = turns.servers_of(self._spec)
        live: dict[int, traces.Traces] = {}
        for number, held in zip(self._spec["in_turn"]["live"], self._commander.held_sets(), strict=True):
            out = self._kept / f"server-{number}"
            write_json(out / "run.yaml", turns.instance(self._spec, servers[number - 1]["large_size"]))
            logs = self._place / "logs" / out.name
            try:
                netsim.run_local(self._commander.instance(out / "run.yaml", held, out), logs, self._timeout)
            except netsim.PartyFailed as fault:
                raise netsim.PartyFailed(
                    out.name if fault.party == "large" else "small", fault.reason
                ) from None
            live[number] = traces.read_apart(out, ("large", "small"))
        alike = {servers[number - 1]["large_size"]: pair for number, pair in live.items()}
        pairs = [live.get(number, alike[server["large_size"]]) for number, server in enumerate(servers, 1)]
        traces.write_together(self._kept, turns.joined(pairs, [server["slowdown"] for server in servers]))
        for query in range(1, len(self._spec["small_sizes"]) + 1):
            name = f"result-{query}.items"
            (self._kept / name).write_bytes(_union([self._kept / f"server-{n}" / name for n in live]))


def _union(results: list[Path]) -> bytes:
    from psilab.sets.arithmetic import Items

    try:
        found = [storage.load(path) for path in results]
    except (FileNotFoundError, storage.Damaged) as fault:
        raise netsim.PartyFailed("small", f"it left no usable result: {fault}") from None
    return Items.of(storage.joined(found)).distinct().stored().packed()
