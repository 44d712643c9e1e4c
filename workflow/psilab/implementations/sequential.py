"""A two-party protocol with many servers: the client runs it with one server after another."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import astuple, replace

from psilab.implementations import engine
from psilab.implementations.engine_base import EngineBase, numbered_links, resolved_request
from psilab.implementations.interface import Computed, Model, Processes, RunFiles, Start
from psilab.implementations.requests import Answer, KeyProblem, OperationCosts, Rejection, Request, Resolution
from psilab.implementations.two_parties import compute_pair
from psilab.sets import storage
from psilab_netsim import PartyFailed
from psilab_records.costs import Costs
from psilab_records.files import write_json
from psilab_records.links import Links
from psilab_records.protocols import ProtocolInfo
from psilab_records.runs import (
    Guarantees,
    Instance,
    Layout,
    Parties,
    RunSpec,
    Sequential,
    ServerGroup,
    ServerNeeds,
)
from psilab_records.traces import Traces
from psilab_records.units import plural

# Up to this many servers all are live, unless the study says otherwise. Beyond it, two are.
_FEW_SERVERS = 8
# Beyond this many servers, costs are extrapolated from those of this many and of half as many.
_MOST_MODELLED = 64


class OneServerAfterAnother(EngineBase):
    def accepts(self, protocol: ProtocolInfo, with_servers: bool) -> bool:
        return not protocol.many_servers and with_servers

    def resolve(self, requests: Sequence[Request], costs: OperationCosts | None) -> list[Answer]:
        asked = [replace(one, instances=sum(group.count for group in one.servers)) for one in requests]
        return [
            _for_all_servers(request, largest, costs) if isinstance(largest, Resolution) else largest
            for request, largest in zip(asked, engine.resolve(asked, costs), strict=True)
        ]

    def why_not_on_links(self, parties: Parties) -> str:
        return "a client that asks them in turn is a new process for each"

    def links(self, spec: RunSpec) -> Links:
        assert spec.timing.links
        return {"small": spec.timing.links.client} | numbered_links(spec.timing.links, "server")

    def processes(self, run: RunFiles) -> Processes:
        raise ValueError(self.why_not_on_links(run.spec.parties))

    def compute(self, run: RunFiles, out: Path, start: Start) -> Computed:
        assert run.spec.parties.sequential
        servers, requests = run.spec.parties.each_server(), _instances(run.spec)
        live: dict[int, Traces] = {}
        disturbed = ""
        for number, held in zip(run.spec.parties.sequential.live, run.held_sets(), strict=True):
            name = f"server-{number}"
            settings = out / name / "run.yaml"
            write_json(settings, requests[servers[number - 1].large_size])
            try:
                computed = compute_pair(run, settings, held, start, out / name, run.logs / name)
            except PartyFailed as fault:
                raise PartyFailed(name if fault.party == "large" else "small", fault.reason) from None
            live[number] = computed.traces
            disturbed = disturbed or computed.disturbed.replace("party large", f"party {name}")
        _join_results(run.spec, [out / f"server-{number}" for number in live], out)
        alike = {servers[number - 1].large_size: traces for number, traces in live.items()}
        pairs = [live.get(number, alike[server.large_size]) for number, server in enumerate(servers, 1)]
        return Computed(_joined(pairs, servers), disturbed)

    def forecast_requests(self, spec: RunSpec) -> list[Request]:
        return list(_instances(spec).values())

    def predict(self, spec: RunSpec, forecasts: Sequence[Traces], model: Model) -> Costs:
        links, servers = self.links(spec), spec.parties.each_server()
        of_size = dict(zip(_instances(spec), forecasts, strict=True))

        def of_sample(count: int) -> Costs:
            picked = [index * len(servers) // count for index in range(count)]
            sample = [servers[index] for index in picked]
            own = {f"server-{number}": links[f"server-{index + 1}"] for number, index in enumerate(picked, 1)}
            traces = _joined([of_size[server.large_size] for server in sample], sample)
            return model(own | {"small": links["small"]}, traces)

        if len(servers) <= _MOST_MODELLED:
            return of_sample(len(servers))
        half, whole = astuple(of_sample(_MOST_MODELLED // 2)), astuple(of_sample(_MOST_MODELLED))
        halves = (len(servers) - _MOST_MODELLED) / (_MOST_MODELLED // 2)
        pairs = zip(half, whole, strict=True)
        return Costs(*(more and more + halves * max(more - less, 0) for less, more in pairs))


def _for_all_servers(request: Request, largest: Resolution, costs: OperationCosts | None) -> Answer:
    sizes = [group.large_size for group in request.servers for _ in range(group.count)]
    if problems := _problems(request, largest):
        return Rejection(problems)
    counts = Counter(sizes)
    # One width, since all sets of a run are of one kind.
    others = [
        replace(request, large_size=size, item_bits=largest.item_bits)
        for size in counts
        if size != request.large_size
    ]
    resolved = {request.large_size: largest}
    for other, answer in zip(others, engine.resolve(others, costs), strict=True):
        if isinstance(answer, Rejection):
            return answer
        resolved[other.large_size] = answer

    wanted = request.live_servers or (2 if request.synthetic and len(sizes) > _FEW_SERVERS else len(sizes))
    live = sorted({*range(min(wanted, len(sizes))), *map(sizes.index, counts)})
    notes = [note for one in resolved.values() for note in one.notes]
    notes.append(
        "The client runs the protocol with each server in turn. So each server holds its set in the clear, "
        "and the client learns which of them hold an item."
    )
    if standing := len(sizes) - len(live):
        notes.append(f"{plural(standing, 'server')} of {len(sizes):,} stand in, with a live one's trace.")
    instances = [Instance(size, one.parameters) for size, one in resolved.items()]
    needs = {
        size: ServerNeeds(one.stored_bytes.get("large", 0), one.memory_bytes)
        for size, one in resolved.items()
    }
    return replace(
        largest,
        notes=list(dict.fromkeys(notes)),
        guarantees=_joint([(resolved[size].guarantees, count) for size, count in counts.items()]),
        layout=Layout(live_servers=len(live)),
        held_sizes=[sizes[server] for server in live],
        sequential=Sequential([server + 1 for server in live], instances),
        memory_bytes=max(one.memory_bytes for one in resolved.values()),
        server_needs=[needs[group.large_size] for group in request.servers],
    )


def _problems(request: Request, largest: Resolution) -> list[KeyProblem]:
    found = {}
    if largest.output_party != "small":
        found["servers"] = (
            f"{request.protocol} gives its result to the large party here, so there is none for a client "
            "of many servers. Remove `servers`"
        )
    if largest.updates:
        found["options.updates"] = "changes one large set. Remove it, or `servers`"
    if not request.synthetic and (request.live_servers or math.inf) < request.instances:
        found["live_servers"] = "with files all servers must be live. Leave it out, or use synthetic sets"
    return [KeyProblem(key, message) for key, message in found.items()]


def _joint(counted: list[tuple[Guarantees, int]]) -> Guarantees:
    """Each size's are those of a run whose servers all have that size, so the run's chances are the mean."""
    each, counts = zip(*counted, strict=True)

    def mean(logs: list[float | None]) -> float | None:
        total = sum(count * 2.0**log for log, count in zip(logs, counts, strict=True) if log is not None)
        return math.ceil(math.log2(total / sum(counts)) * 100 - 1e-6) / 100 if total else None

    def bound(logs: list[float | None]) -> float | None:
        """One that was cut off at certainty does not say by how much."""
        return 0.0 if 0 in logs else mean(logs)

    weakest: Guarantees = min(each, key=lambda one: one.flooding_bits or 0)
    return replace(
        weakest,
        error_bound_log2=bound([one.error_bound_log2 for one in each]),
        false_matches_log2=mean([one.false_matches_log2 for one in each]),
        hashing_failure_log2=bound([one.hashing_failure_log2 for one in each]),
    )


def _instances(spec: RunSpec) -> dict[int, Request]:
    """The two-party run with a server of each size."""
    assert spec.parties.sequential
    common = replace(resolved_request(replace(spec, parties=Parties())), instances=spec.parties.server_count)
    return {
        one.large_size: replace(common, large_size=one.large_size, parameters=one.parameters)
        for one in spec.parties.sequential.instances
    }


def _joined(pairs: Sequence[Traces], servers: Sequence[ServerGroup]) -> Traces:
    """The times are those of no network, ready for `replay` or `model`."""
    traces, asked = {}, []
    for number, (traced, server) in enumerate(zip(pairs, servers, strict=True), 1):
        name, factor = f"server-{number}", server.slowdown
        events = [
            replace(event, seconds=event.seconds * factor, cpu_seconds=event.cpu_seconds * factor)
            if event.kind == "compute"
            else event
            for event in traced["large"].events
        ]
        traces[name] = replace(traced["large"], party=name, events=events)
        asked += [replace(event, peer=name) if event.peer else event for event in traced["small"].events]
    client = max((traced["small"] for traced in pairs), key=lambda trace: trace.peak_rss_bytes)
    return {"small": replace(client, events=sorted(asked, key=lambda event: event.query)), **traces}


def _join_results(spec: RunSpec, per_server: list[Path], out: Path) -> None:
    from psilab.operations import operation  # It needs numpy, which no other run has to wait for.
    from psilab.operations.interface import Joinable

    asked = operation(spec.computation.operation)
    assert isinstance(asked, Joinable)
    try:
        for query in range(1, spec.computation.queries + 1):
            asked.join(per_server, query, out)
    except storage.Damaged as fault:
        raise PartyFailed("small", f"it left no usable result: {fault}") from None
