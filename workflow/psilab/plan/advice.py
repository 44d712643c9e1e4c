"""Ranks the protocols for a job, and writes the study that checks the ranking."""

import itertools
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from psilab import implementations
from psilab.errors import InputError
from psilab.implementations import samples
from psilab.plan import calibration
from psilab.plan.build import build_plan
from psilab.plan.check import check_study
from psilab.study import paths, quantities
from psilab_records.costs import Costs
from psilab_records.prices import bill
from psilab_records.protocols import Parameters
from psilab_records.runs import RunSpec
from psilab_records.units import brief_size

Set = int | Mapping[str, object] | Sequence[Mapping[str, object]]  # As a study has it.
_Case = dict[str, str]

OBJECTIVES = {"time": "total_seconds", "bytes": "total_bytes", "small-cpu": "small_cpu_seconds"}
_FULL_BITS = 40
# A check whose links would keep it waiting for longer than this models them.
_PATIENCE_SECONDS = 600


class Job(Struct, frozen=True, kw_only=True):
    """Texts are as a study has them, such as `50 Mbit/s`."""

    large: Set
    small: Set
    result: str
    value_bytes: int | None
    values: str | None  # The party whose amounts are summed.
    network: str
    link: Mapping[str, str | None]  # Changes to the network, such as its `rtt`.
    queries: int
    clients: int
    client_slowdown: float | str | None
    updates: int | str | None
    servers: int | None
    threads: int
    memory_bytes: int | None  # The server's.
    prices: Mapping[str, object] | None
    objective: str


class Candidate(Struct, frozen=True):
    protocol: str
    topology: str | None
    in_turn: bool
    total_seconds: float
    total_bytes: float
    bill: float | None
    predicted: Costs
    security_bits: int | None
    circuit_privacy: str | None
    flooding_bits: int | None
    error_bound_log2: float | None
    reliable: bool
    learns: str
    notes: list[str]
    parameters: Parameters


class LeftOut(Struct, frozen=True):
    protocol: str
    reason: str


class Advice(Struct, frozen=True):
    ranked: list[Candidate]  # The best first.
    left_out: list[LeftOut]
    queries: int
    notes: list[str]  # On the sets.
    fits_here: bool  # Whether this machine can run all that is ranked, in full.


def as_set(given: object) -> Set:
    """From Python: a count such as 10**6 or "2^20", a file, or a study's keys. Paths become absolute."""
    if isinstance(given, list | tuple):
        return [_as_file(one) for one in given]
    if not isinstance(given, Mapping | os.PathLike):
        try:
            return quantities.count(str(given))
        except ValueError as error:
            if not isinstance(given, str):
                raise InputError(f"The size of a set: {error}") from None
    return _as_file(given)


def _as_file(given: object) -> Mapping[str, object]:
    keys = given if isinstance(given, Mapping) else {"file": given}
    return {key: paths.anchored(str(one), Path.cwd()) if key == "file" else one for key, one in keys.items()}


def result_of(union: bool, labels: bool, count: bool, total: bool) -> str:
    asked = [
        name for name, on in (("union", union), ("labels", labels), ("count", count), ("sum", total)) if on
    ]
    if len(asked) > 1:
        raise InputError(f"A job has one result, but both {asked[0]} and {asked[1]} are asked for.")
    return asked[0] if asked else "intersection"


def advise(job: Job) -> Advice:
    if job.servers and job.clients > 1:
        raise InputError(
            "Many clients are priced against one large party. Leave out the servers or the clients."
        )
    if job.updates and job.queries == 1 and isinstance(job.small, int):
        raise InputError("Updates come between queries, and this job has one. Give 2 queries or more.")
    cases, left_out = _cases(job)
    if not cases:
        raise _nothing_fits(left_out)
    study = {"defaults": _settings(job), "experiments": {"advice": {"cases": cases}}}
    checked = check_study(study, calibration.recent, drop_unfit=True, only_priced=True)
    plan = build_plan(checked)
    left_out += [LeftOut(name, reason) for name, reason in checked.unfit.items()]
    ranked, fits_here, rows = [], True, {row["run_id"]: row for row in plan.run_rows}
    for run_id, predicted in plan.predict().items():
        run = plan.runs[run_id]
        name = run.spec.computation.protocol
        if not predicted:
            left_out.append(LeftOut(name, "it has no forecast"))
        elif job.memory_bytes is not None and run.memory_bytes > job.memory_bytes:
            needs, has = brief_size(run.memory_bytes), brief_size(job.memory_bytes)
            left_out.append(LeftOut(name, f"it needs about {needs} of memory, and the server has {has}"))
        else:
            ranked.append(
                _candidate(run.spec, predicted, bill(rows[run_id], predicted, run.spec.stored_bytes))
            )
            fits_here &= not run.too_big and run.spec.computation.large_size <= samples.MOST_IN_FULL
    left_out = [one for one in left_out if all(one.protocol != other.protocol for other in ranked)]
    if not ranked:
        raise _nothing_fits(left_out)
    cost = OBJECTIVES[job.objective]
    ranked.sort(key=lambda one: (not one.reliable, getattr(one.predicted, cost)))
    return Advice(ranked, left_out, len(checked.run_points[0].point.choice.small), checked.notes(), fits_here)


def _nothing_fits(left_out: list[LeftOut]) -> InputError:
    return InputError(
        "\n".join(["No protocol fits this job.", *(f"{one.protocol}: {one.reason}" for one in left_out)])
    )


def write_study(job: Job, advice: Advice, target: Path | None) -> Path:
    """Never over a file with other contents. Without a target, it is advice.yaml or the next free name."""
    text = _study_text(job, advice)
    names = (Path(f"advice{f'-{number}' if number > 1 else ''}.yaml") for number in itertools.count(1))
    for path in [target] if target else names:
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            if not path.is_file() or path.read_bytes() != text.encode():
                continue
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Name another file with --out."
            ) from None
        return path
    raise InputError(f"{target} exists already, and was left as it is. Name another file with --out.")


def _cases(job: Job) -> tuple[list[_Case], list[LeftOut]]:
    cases, left_out = [], []
    for name, protocol in implementations.protocols().items():
        if protocol.program or not protocol.offer(job.result) or (protocol.many_servers and not job.servers):
            continue
        if protocol.insecure:
            left_out.append(LeftOut(name, f"it is insecure. {protocol.learns}"))
        elif job.updates and all(one.key != "options.updates" for one in protocol.parameters):
            left_out.append(LeftOut(name, "it has no set-up that can be updated"))
        elif protocol.many_servers:
            cases += [{"protocol": name, "topology": topology} for topology in ("star", "tree")]
        else:
            cases.append({"protocol": name})
    return cases, left_out


def _candidate(spec: RunSpec, predicted: Costs, charged: float | None) -> Candidate:
    computation, guarantees = spec.computation, spec.guarantees
    offer = implementations.protocols()[computation.protocol].offer(computation.operation)
    assert offer and predicted.total_seconds is not None and predicted.total_bytes is not None
    return Candidate(
        protocol=computation.protocol,
        topology=spec.parties.layout.topology if spec.parties.layout else None,
        in_turn=spec.parties.sequential is not None,
        total_seconds=predicted.total_seconds,
        total_bytes=predicted.total_bytes,
        bill=charged,
        predicted=predicted,
        security_bits=guarantees.security_bits,
        circuit_privacy=guarantees.circuit_privacy,
        flooding_bits=guarantees.flooding_bits,
        error_bound_log2=guarantees.error_bound_log2,
        reliable=guarantees.error_bound_log2 is None or guarantees.error_bound_log2 <= -_FULL_BITS,
        learns=offer.learns,
        # Sampling servers changes what is measured, and not what is predicted.
        notes=[note for note in spec.notes if not (spec.parties.servers and "stand in" in note)],
        parameters=computation.parameters,
    )


def _settings(job: Job) -> dict[str, object]:
    settings = {
        "sets": {"large": job.large, "small": job.small},
        "result": job.result,
        "sets.value_bytes": job.value_bytes,
        "sets.values": job.values,
        "network": job.network,
        **{f"network.{key}": value for key, value in job.link.items()},
        "queries": None if job.queries == 1 else job.queries,  # Several small files give their own number.
        "clients": None if job.clients == 1 else job.clients,
        "client.slowdown": job.client_slowdown,
        "options.updates": job.updates,
        "prices": job.prices and dict(job.prices),
        "threads": job.threads,
        "objective": job.objective,
        "servers": job.servers,
        "extrapolate": isinstance(job.large, int) if job.servers else None,
    }
    return {key: value for key, value in settings.items() if value is not None}


def _study_text(job: Job, advice: Advice) -> str:
    """JSON's values are YAML too."""
    settings, ranked = _settings(job), advice.ranked
    if not advice.fits_here and not job.servers:
        settings["extrapolate"] = True
        settings.pop("options.updates", None)  # A sample cannot stand for those.
    waits = (one.predicted.setup_seconds + advice.queries * one.predicted.online_seconds for one in ranked)
    if sum(waits) > _PATIENCE_SECONDS:
        settings["fidelity"] = "modelled"
    else:  # So it replays. Emulated parties would slow each other, as those on two machines do not.
        settings["model_above"] = f"{_PATIENCE_SECONDS} s"
    cases = (
        {"protocol": one.protocol} | ({"topology": one.topology} if one.topology else {}) for one in ranked
    )
    lines = [
        "# Measures the protocols that `psilab advise` ranked, the advised one first.",
        "title: The advice, checked",
        "defaults:",
        *(
            f"  {key}: {json.dumps(value, ensure_ascii=False, default=str)}"
            for key, value in settings.items()
        ),
        "experiments:",
        "  advice:",
        "    cases:",
        *(f"      - {json.dumps(case)}" for case in cases),
    ]
    return "\n".join(lines) + "\n"
