"""One attempt at a run on Mininet, at one time scale. These functions are jobs for a worker."""

import contextlib
import gc
import time
from collections.abc import Iterator
from pathlib import Path

from . import linux
from .commands import Commands, fill_in
from .connections import Connections
from .forecast import Forecast
from .launcher import Party, supervise, timed_out
from .links import Link, Links
from .outcomes import Execution, Unavailable
from .performance import Performance
from .player import Overtime, Player, RealClock
from .probes import probe_links, sample
from .punctuality import Punctuality, Reading
from .relay import Relay
from .topology import Topology
from .traces import Scripts, Span, messages

_PORT = 7000


class _Testbed:
    """Links that are built, shaped and probed."""

    def __init__(self, relay: Path, links: Links, time_scale: float, spare_buffers: bool = False) -> None:
        self._time_scale = time_scale
        probed = sample(links)
        topology = Topology(links, time_scale, probed, spare_buffers)
        on_the_wire = {party: link.slowed(time_scale) for party, link in links.items()}
        shaped = any(link.shaped for link in links.values())
        self._relay = Relay(relay, topology, on_the_wire) if shaped else None
        self.probes = probe_links(topology, probed, time_scale)
        topology.end_probing()
        self.hosts = topology.hosts

    def late_seconds(self) -> float:
        return self._relay.late_seconds() / self._time_scale if self._relay else 0.0


@contextlib.contextmanager
def _on_the_network() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise Unavailable(f"cannot build or use the links: {fault}") from None


def build_a_link(relay: Path) -> None:
    links = {"party": Link(up=1e6, down=1e6)}
    with _on_the_network():
        Relay(relay, Topology(links, 1, probed=()), links)


def emulate(
    relay: Path, links: Links, commands: Commands, logs: Path, timeout: float | None, time_scale: float
) -> Execution:
    with _on_the_network():
        testbed = _Testbed(relay, links, time_scale)
    endpoints = {party: f"{host.address}:{_PORT}" for party, host in testbed.hosts.items()}
    punctuality = Punctuality(lambda: Reading(time.monotonic() / time_scale, testbed.late_seconds()))
    parties = []
    for name, words in commands.items():
        with testbed.hosts[name].entered():
            parties.append(Party(name, fill_in(words, endpoints, time_scale), logs))
    supervise(parties, timeout, time_scale, punctuality.at_barrier)
    return Execution(time_scale, testbed.probes, late_seconds=punctuality.at_end())


def replay(
    relay: Path, links: Links, scripts: Scripts, timeout: float | None, plan: Forecast, time_scale: float
) -> tuple[Execution, dict[str, list[Span]]]:
    plan.require_bearable(time_scale)
    steady = all(link.steady for link in links.values())
    clock = RealClock(time_scale, steady, timeout)
    with _on_the_network():
        pairs = messages(scripts)
        talking = {party for pair in pairs for party in pair} or set(links)
        hosted = {party: link for party, link in links.items() if party in talking}
        testbed = _Testbed(relay, hosted, time_scale, spare_buffers=True)
        player = Player(clock, Connections(testbed.hosts, pairs, steady))
        performance = Performance(links, scripts, clock, player)
        punctuality = Punctuality(
            lambda: Reading(clock.counted_seconds, clock.late_seconds + testbed.late_seconds()),
            2 * plan.played_seconds,
        )
        clock.start(punctuality)
        # A collection would stop every party for as long as it takes.
        gc.disable()
        linux.be_punctual(busy_seconds=plan.played_seconds * time_scale)
        try:
            spans = performance.run()
        except Overtime:
            raise timed_out(performance.unfinished()[0], timeout) from None
    return Execution(time_scale, testbed.probes, late_seconds=punctuality.at_end()), spans
