"""What the implementations that start the engine have in common."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import structs

from psilab import machine
from psilab.implementations import engine, trace_files
from psilab.implementations.interface import ONE_PROCESS, Implementation, Model, Processes
from psilab.implementations.requests import Answer, OperationCosts, Request, Resolution
from psilab_netsim import Commands, TimeScale, Word
from psilab_records.costs import Costs
from psilab_records.links import Link
from psilab_records.protocols import ProtocolInfo
from psilab_records.runs import RunSpec, ServerLinks
from psilab_records.traces import Traces


class EngineBase(Implementation):
    def describe(self) -> list[ProtocolInfo]:
        return engine.describe().protocols

    def resolve(self, requests: Sequence[Request], costs: OperationCosts | None) -> list[Answer]:
        return engine.resolve(requests, costs)

    def memory_bytes(self, resolution: Resolution, on_links: bool) -> int:
        return resolution.memory_bytes

    def forecast_requests(self, spec: RunSpec) -> list[Request]:
        return [resolved_request(spec)]

    def predict(self, spec: RunSpec, forecasts: Sequence[Traces], model: Model) -> Costs:
        return model(self.links(spec), forecasts[0])


def resolved_request(spec: RunSpec) -> Request:
    """It leaves nothing to choose, and so is the same on every network."""
    computation, layout = spec.computation, spec.parties.layout
    return Request(
        protocol=computation.protocol,
        preset=computation.preset,
        large_size=computation.large_size,
        small_sizes=computation.small_sizes,
        synthetic=computation.synthetic,
        item_bits=computation.item_bits,
        threads=computation.threads,
        parameters=dict(computation.parameters),
        result=computation.operation,
        values=computation.values,
        value_bytes=computation.value_bytes,
        servers=spec.parties.servers,
        **(structs.asdict(layout) if layout else {}),
    )


def party_commands(settings: Path, own: Mapping[str, list[Word]], out: Path) -> Commands:
    ending: list[Word] = ["--out", out, "--time-scale", TimeScale(), "--sync", *_backing(len(own))]
    program = engine.program()
    return {
        name: [program, "party", settings, "--role", name, *words, *ending] for name, words in own.items()
    }


def in_one_process(settings: Path, sets: list[Word]) -> Processes:
    def commands(out: Path) -> Commands:
        return {ONE_PROCESS: [engine.program(), "together", settings, *sets, "--out", out, *_backing(1)]}

    return Processes(commands, trace_files.read_all)


def _backing(processes: int) -> list[Word]:
    return ["--back-pages", str(machine.most_backed_bytes(processes))]


def each(option: str, paths: Iterable[Path]) -> list[Word]:
    return [word for path in paths for word in (option, path)]


def numbered_links(links: ServerLinks, *roles: str) -> dict[str, Link]:
    """Each server's link, for the parties of these roles that have its number."""
    return {f"{role}-{number}": link for number, link in enumerate(links.each_server(), 1) for role in roles}
