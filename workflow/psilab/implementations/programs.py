"""A user's program or a peer: two commands, each started and measured by `psilab-observer`."""

import hashlib
import shutil
import sysconfig
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from msgspec import json

from psilab import machine
from psilab.errors import InputError, quote
from psilab.implementations import observations
from psilab.implementations import program_commands as commands
from psilab.implementations.interface import (
    Computed,
    Implementation,
    Model,
    Processes,
    RunFiles,
    Start,
    mirrored_links,
)
from psilab.implementations.requests import Answer, KeyProblem, OperationCosts, Rejection, Request, Resolution
from psilab.peers import PEERS, environments
from psilab.sets import storage
from psilab_netsim import Commands, Endpoint, Unavailable, Word
from psilab_records.costs import Costs
from psilab_records.files import content_id
from psilab_records.hosts import LOCAL
from psilab_records.links import Links
from psilab_records.protocols import Parameters, Program, ProtocolInfo
from psilab_records.runs import Guarantees, Parties, RunSpec
from psilab_records.traces import Traces

_BACKED_BYTES = 512 << 20  # A guess, as a program does not say what it needs.
_ITEM_BITS = 128
_COPIES = "program"
_LEAST_LINGER_SECONDS = 0.02


class Programs(Implementation):
    why_only_on_links = "a program leaves no record of its messages that could be timed afterwards"

    def describe(self) -> list[ProtocolInfo]:
        return [commands.described(name, peer) for name, peer in PEERS.items()]

    def prepare(self, spec: RunSpec) -> None:
        if spec.program and spec.program.environment:
            if any(_is_elsewhere(spec, role) for role in commands.ROLES):
                raise Unavailable("a peer's Python is not copied to another machine. Run it without `hosts`")
            _python(spec.program.environment)

    def accepts(self, protocol: ProtocolInfo, with_servers: bool) -> bool:
        return protocol.program is not None

    def resolve(self, requests: Sequence[Request], costs: OperationCosts | None) -> list[Answer]:
        return list(map(_resolve, requests))

    def memory_bytes(self, resolution: Resolution, on_links: bool) -> int:
        return resolution.memory_bytes

    def why_not_on_links(self, parties: Parties) -> str:
        return ""

    def links(self, spec: RunSpec) -> Links:
        return mirrored_links(spec.timing.link)

    def processes(self, run: RunFiles) -> Processes:
        from psilab.implementations.program_sets import ProgramSets  # Other runs do without numpy.

        computation = run.spec.computation
        sets = {"large": [computation.sets.large], "small": computation.sets.small}
        texts = ProgramSets(computation)
        for role, set_ids in sets.items():
            (run.scratch / role).mkdir(exist_ok=True)
            (run.scratch / role / "job.json").write_bytes(
                json.encode(_job(run.spec, role, run.scratch / role))
            )
            for query, set_id in enumerate(set_ids, 1):
                texts.write(run.folder.items(set_id), run.scratch / role, query)

        def read(out: Path) -> Traces:
            texts.read_results(out)
            return observations.as_traces(out)

        return Processes(partial(_commands, run), read)

    def compute(self, run: RunFiles, out: Path, start: Start) -> Computed:
        raise ValueError(self.why_only_on_links)

    def forecast_requests(self, spec: RunSpec) -> list[Request]:
        return []

    def predict(self, spec: RunSpec, forecasts: Sequence[Traces], model: Model) -> Costs:
        raise ValueError(self.why_only_on_links)


def observer() -> Path:
    path = Path(sysconfig.get_path("scripts"), "psilab-observer")
    if not path.is_file():
        raise InputError(f"There is no {path}, which measures programs. Run `./run setup`.")
    return path


@cache
def _python(environment: str) -> Path:
    return environments.python_of(environment)


def _resolve(request: Request) -> Answer:
    program = request.program
    assert program
    named = commands.placeholders([*program.large, *program.small])
    values: Parameters = {}
    errors = []
    for key in (name for name in named if name.startswith(commands.OPTION)):
        default = program.options.get(key.removeprefix(commands.OPTION))
        if key not in request.parameters and default is None:
            message = f"{request.protocol} needs a value for {{{key}}}. Give one, here or under its `options`"
            errors.append(KeyProblem(key, message))
        # Without a default, `auto` is for the program to understand.
        values[key] = next(one for one in (request.parameters.get(key), default, "auto") if one is not None)
    if len(request.small_sizes) > 1 and "queries" not in named:
        message = (
            f"{request.protocol} answers one query. For several, its commands take {{queries}} and it prints "
            "`sync` lines. Or use `repeats`"
        )
        errors.append(KeyProblem("queries", message))
    if request.servers:
        errors.append(KeyProblem("servers", f"{request.protocol} is a program of two parties. Remove it"))
    if request.result == "sum" and request.values != program.output:
        message = (
            f"{request.protocol} sums the {program.output} set's amounts, since that is its `output` party"
        )
        errors.append(KeyProblem("result", f"{message}. Give that set the `value`"))
    sizes = _public(
        request.large_size, request.small_sizes, request.result or program.result, request.value_bytes
    )
    try:
        files = [
            _digests(program, role, values | sizes | {"threads": request.threads.of(role)})
            for role in commands.ROLES
        ]
    except OSError as fault:
        message = f"cannot read {quote(fault.filename)}, which {request.protocol} names: {fault.strerror}"
        errors.append(KeyProblem("protocol", message))
    if errors:
        return Rejection(errors)
    bound = program.error_bound_log2
    return Resolution(
        notes=[],
        item_bits=(request.item_bits or _ITEM_BITS) if request.synthetic else storage.TEXT,
        output_party=program.output,
        parameters=values,
        guarantees=Guarantees(None, None, None, bound, bound, None),
        memory_bytes=0,
        # `export` replaces ids that start with f, which could confirm a guess of a file's content.
        source_hash=content_id("f", [program.large, program.small, bound, files, _digest(observer())]),
    )


def _public(large_size: int, small_sizes: Sequence[int], result: str, value_bytes: int | None) -> Parameters:
    sizes = {"large_size": large_size, "small_size": max(small_sizes), "queries": len(small_sizes)}
    return {**sizes, "result": result, "value_bytes": value_bytes or 0}


def _digests(program: Program, role: str, values: Parameters) -> dict[str, str]:
    files = commands.named_files(program, role, values)
    first = commands.filled_in(commands.command(program, role), values)[0]
    if found := commands.executable(first, program.folder):
        files[first] = found
    return {name: _digest(path) for name, path in files.items()}


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_at(path, status.st_ctime_ns, status.st_size)


@cache
def _digest_at(path: Path, *_depends_on: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_elsewhere(spec: RunSpec, role: str) -> bool:
    return spec.timing.hosts is not None and spec.timing.hosts.by_party[role] != LOCAL


def _copy(files: dict[str, Path], target: Path) -> None:
    """A file outside the program's folder must be on the other machine already."""
    target.mkdir(exist_ok=True)
    for name, path in files.items():
        if not Path(name).is_absolute() and ".." not in Path(name).parts:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target / name)


def _job(spec: RunSpec, role: str, place: Path) -> dict[str, object]:
    """`place` goes with the party to its machine."""
    computation, program = spec.computation, spec.program
    assert program
    values = computation.parameters | _public(
        computation.large_size, computation.small_sizes, computation.operation, computation.value_bytes
    )
    values["threads"] = computation.threads.of(role)
    if program.environment:
        values["python"] = str(_python(program.environment))
    if is_elsewhere := _is_elsewhere(spec, role):
        _copy(commands.named_files(program, role, values), place / _COPIES)
    return {
        "role": role,
        "command": [commands.pieces(word, values) for word in commands.command(program, role)],
        "folder": _COPIES if is_elsewhere else program.folder,
        "queries": computation.queries,
        "threads": computation.threads.of(role),
        "backed_bytes": min(_BACKED_BYTES, machine.most_backed_bytes(len(commands.ROLES))),
        "gets_output": role == computation.output_party,
        # A reason is published, and a program's words may hold its items.
        "may_quote": computation.synthetic,
    }


def _commands(run: RunFiles, out: Path) -> Commands:
    link = run.spec.timing.link
    linger = _LEAST_LINGER_SECONDS + link.rtt + 2 * link.jitter
    rest: list[Word] = ["--out", out, "--linger", str(linger), "--large", Endpoint("large")]
    if not run.spec.timing.hosts:  # There, only the large party need be reachable.
        rest += ["--small", Endpoint("small")]
    return {role: [observer(), "--in", run.scratch / role, *rest] for role in commands.ROLES}
