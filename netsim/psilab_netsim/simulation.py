"""The `modelled` fidelity: traces played through a discrete-event model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from .flow import Clock, Flow, Wire
from .links import Links, Route, bytes_per_second, require_links
from .outcomes import Timing
from .tcp import Buffers, tunings
from .traces import Span, Step, Traces, messages, read_scripts, retimed, stages

# A party yields the time until which it works, or None to wait until one of its flows has moved.
_Activity = Iterator[float | None]


class _Party:
    def __init__(self, clock: Clock, buffers: Buffers) -> None:
        self.outgoing: dict[str, Flow] = {}
        self.incoming: dict[str, Flow] = {}
        self.spans: list[Span] = []
        self.done = True
        self._clock = clock
        self._buffers = buffers
        self._read: Counter[str] = Counter()
        self._activity: _Activity = iter(())
        self._waiting = False

    def begin(self, steps: Sequence[Step]) -> None:
        self.done = False
        self._activity = self._play(steps)
        self._resume()

    def wake(self) -> None:
        if self._waiting:
            self._resume()

    def _resume(self) -> None:
        self._waiting = False
        for until in self._activity:
            if until is None:
                self._waiting = True
            else:
                self._clock.at(until, self._resume)
            return
        self.done = True

    def _play(self, steps: Sequence[Step]) -> _Activity:
        for step in steps:
            start = self._clock.now
            if step.kind == "compute":
                yield start + step.work
            else:
                yield from self._send(step) if step.kind == "send" else self._receive(step)
            self.spans.append((start, self._clock.now))

    def _send(self, step: Step) -> _Activity:
        flow = self.outgoing[step.peer]
        for size, work in step.pieces():
            while flow.written + size - flow.acknowledged > self._buffers.send:
                for other in self.incoming.values():
                    other.allow(other.delivered + self._buffers.receive)
                yield None
            yield self._clock.now + work
            flow.write(size)

    def _receive(self, step: Step) -> _Activity:
        flow = self.incoming[step.peer]
        first = self._read[step.peer]
        self._read[step.peer] = end = first + step.size
        flow.allow(end + self._buffers.receive)
        while flow.delivered < min(first + 1, end):
            yield None
        copied_at = self._clock.now + step.work
        while flow.delivered < end:
            yield None
        yield copied_at


def _wake(*parties: _Party) -> None:
    for party in parties:
        party.wake()


def model(links: Links, traces: Traces) -> Timing:
    """Times the traces on these links by calculation alone."""
    links = require_links(links, traces)
    scripts = read_scripts(traces)
    clock, buffers, tuning = Clock(), Buffers.of(links), tunings(links)
    parties = {name: _Party(clock, buffers) for name in scripts}
    up = {name: Wire(bytes_per_second(link.up)) for name, link in links.items()}
    down = {name: Wire(bytes_per_second(link.down)) for name, link in links.items()}
    for sender, receiver in messages(scripts):
        route = Route.between(links[sender], links[receiver])
        wake = partial(_wake, parties[sender], parties[receiver])
        flow = Flow(clock, route, (up[sender], down[receiver]), tuning[sender], wake)
        flow.allow(buffers.receive)
        parties[sender].outgoing[receiver] = parties[receiver].incoming[sender] = flow
    for stage in stages(scripts):
        for name, steps in stage.items():
            parties[name].begin(steps)
        for name in stage:
            while not parties[name].done:
                clock.advance()
    return Timing(1.0, [], retimed(traces, {name: party.spans for name, party in parties.items()}))
