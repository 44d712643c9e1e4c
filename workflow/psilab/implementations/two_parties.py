"""A protocol of the engine between a large party and a small one."""

import os
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from psilab.implementations import engine, samples, trace_files
from psilab.implementations.engine_base import EngineBase, each, in_one_process, party_commands
from psilab.implementations.interface import Computed, Processes, RunFiles, Start, mirrored_links
from psilab.implementations.requests import Answer, OperationCosts, Request, Resolution
from psilab_netsim import Endpoint, Word
from psilab_records.files import write_json
from psilab_records.links import Links
from psilab_records.protocols import ProtocolInfo
from psilab_records.runs import Parties, RunSpec


class TwoParties(EngineBase):
    def accepts(self, protocol: ProtocolInfo, with_servers: bool) -> bool:
        return not protocol.many_servers and not with_servers

    def resolve(self, requests: Sequence[Request], costs: OperationCosts | None) -> list[Answer]:
        plain = [replace(request, extrapolate=None) for request in requests]
        return [
            samples.with_sample(asked, answer, costs)
            if request.extrapolate and isinstance(answer, Resolution)
            else answer
            for request, asked, answer in zip(requests, plain, engine.resolve(plain, costs), strict=True)
        ]

    def memory_bytes(self, resolution: Resolution, on_links: bool) -> int:
        return (resolution.sample or resolution).memory_bytes

    def why_not_on_links(self, parties: Parties) -> str:
        return "its computing is extrapolated" if parties.extrapolated else ""

    def links(self, spec: RunSpec) -> Links:
        return mirrored_links(spec.timing.link)

    def processes(self, run: RunFiles) -> Processes:
        return _pair(run, run.settings, run.folder.items(run.spec.computation.sets.large))

    def compute(self, run: RunFiles, out: Path, start: Start) -> Computed:
        spec, settings = run.spec, run.settings
        if spec.parties.sample:
            settings = run.scratch / "sample.yaml"
            threads = {"extrapolate_threads": spec.parties.extrapolate_threads}
            write_json(settings, to_builtins(samples.sample_request(spec)) | threads)
        large_set = run.folder.items(spec.computation.sets.large)
        if spec.parties.extrapolate_threads:
            sets: list[Word] = ["--large", large_set, *_updates(run), *each("--small", run.small_sets)]
            computed = start(in_one_process(settings, sets), out, run.logs)
        else:
            computed = compute_pair(run, settings, large_set, start, out, run.logs)
        if not spec.parties.sample:
            return computed
        return Computed(samples.scaled_up(computed.traces, spec, run.folder.calibration), computed.disturbed)


def compute_pair(
    run: RunFiles, settings: Path, large_set: Path, start: Start, out: Path, logs: Path
) -> Computed:
    """The parties take turns. Their lock is a local file, as the results may be on a network's disk."""
    with tempfile.TemporaryFile() as lock:
        turns = ("--turns", f"/proc/{os.getpid()}/fd/{lock.fileno()}")
        return start(_pair(run, settings, large_set, turns), out, logs)


def _pair(run: RunFiles, settings: Path, large_set: Path, both: Sequence[Word] = ()) -> Processes:
    own: dict[str, list[Word]] = {
        "large": ["--listen", Endpoint("large"), "--set", large_set, *_updates(run), *both],
        "small": ["--connect", Endpoint("large"), *each("--set", run.small_sets), *both],
    }
    return Processes(partial(party_commands, settings, own), partial(trace_files.read_each, own))


def _updates(run: RunFiles) -> list[Word]:
    computation = run.spec.computation
    if not computation.sets.updates:
        return []
    parts = run.parts(computation.sets.updates, computation.update_sizes)
    return [*each("--insert", parts[0::2]), *each("--delete", parts[1::2])]
