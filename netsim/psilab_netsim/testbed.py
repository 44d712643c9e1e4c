"""One attempt at a run on Mininet, at one time scale. Its functions are jobs for a worker."""

import contextlib
import socket
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from . import linux
from .commands import Commands, fill_in
from .launcher import Party, supervise, timed_out
from .links import Link, Links, Route
from .outcomes import Execution, Unavailable
from .player import Player
from .probes import probe_links
from .punctuality import Punctuality
from .relay import Relay
from .topology import Topology
from .traces import Scripts, Span, messages, stages

_PORT = 7000
_CONNECTIONS_AT_ONCE = 256
# Time for every player's thread to be ready before a stage starts.
_HEAD_START_SECONDS = 0.002
_HEAD_START_SECONDS_A_PLAYER = 0.0003


def build_a_link(relay: Path) -> None:
    links = {"party": Link(up=1e6, down=1e6)}
    with _building():
        Relay(relay, Topology(links, 1), links)


def emulate(
    relay: Path, links: Links, commands: Commands, logs: Path, timeout: float | None, time_scale: float
) -> Execution:
    with _building():
        testbed = _Testbed(relay, links, time_scale)
    testbed.emulate(commands, logs, timeout)
    return testbed.execution


def replay(
    relay: Path, links: Links, scripts: Scripts, timeout: float | None, time_scale: float
) -> tuple[Execution, dict[str, list[Span]]]:
    with _building():
        testbed = _Testbed(relay, links, time_scale)
    return testbed.execution, testbed.replay(scripts, timeout)


class _Testbed:
    """Links that are built, shaped and probed."""

    def __init__(self, relay: Path, links: Links, time_scale: float) -> None:
        self._links = links
        self._time_scale = time_scale
        self._topology = Topology(links, time_scale)
        on_the_wire = {party: link.slowed(time_scale) for party, link in links.items()}
        shaped = any(link.shaped for link in links.values())
        self._relay = Relay(relay, self._topology, on_the_wire) if shaped else None
        self.execution = Execution(time_scale, probe_links(self._topology, links, time_scale))
        self._topology.tune_for_parties()
        self._players: dict[str, Player] = {}

    def emulate(self, commands: Commands, logs: Path, timeout: float | None) -> None:
        hosts = self._topology.hosts
        endpoints = {party: f"{host.address}:{_PORT}" for party, host in hosts.items()}
        punctuality = Punctuality(self._late_seconds, self._time_scale)
        parties = []
        for name, words in commands.items():
            with hosts[name].entered():
                parties.append(Party(name, fill_in(words, endpoints, self._time_scale), logs))
        supervise(parties, timeout, self._time_scale, punctuality.at_barrier)
        punctuality.at_end()

    def replay(self, scripts: Scripts, timeout: float | None) -> dict[str, list[Span]]:
        self._players = players = {party: Player(self._time_scale) for party in scripts}
        with _building():
            self._connect({(min(pair), max(pair)) for pair in messages(scripts)})
        linux.be_punctual()
        # Not a context: after a fault the worker must end without waiting for the threads.
        pool = ThreadPoolExecutor(len(players))
        punctuality = Punctuality(self._late_seconds, self._time_scale)
        punctuality.at_barrier()
        origin = time.monotonic()
        deadline = None if timeout is None else origin + timeout * self._time_scale
        for stage in stages(scripts):
            start = time.monotonic() + _HEAD_START_SECONDS + _HEAD_START_SECONDS_A_PLAYER * len(stage)
            playing = {
                pool.submit(players[party].play, steps, start): party for party, steps in stage.items()
            }
            done, pending = wait(playing, deadline and deadline - time.monotonic(), FIRST_EXCEPTION)
            for future in done:
                future.result()
            if pending:
                raise timed_out(min(playing[future] for future in pending), timeout)
            punctuality.at_barrier()
        punctuality.at_end()
        scale = self._time_scale
        return {
            party: [((start - origin) / scale, (end - origin) / scale) for start, end in player.spans]
            for party, player in players.items()
        }

    def _connect(self, pairs: Iterable[tuple[str, str]]) -> None:
        def connect(first: str, second: str) -> None:
            hosts = self._topology.hosts
            with hosts[first].entered():
                server = socket.create_server((hosts[first].address, 0))
            with server, hosts[second].entered():
                ends = socket.create_connection(server.getsockname()), server.accept()[0]
            # As the engine does. Only a packet after the handshake can offer the full window.
            for end in ends:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                end.send(b"\0")
            for end, (party, peer) in zip(ends, ((second, first), (first, second)), strict=True):
                end.recv(1)
                self._players[party].attach(peer, end, Route.between(self._links[party], self._links[peer]))

        with ThreadPoolExecutor(_CONNECTIONS_AT_ONCE) as pool:
            list(pool.map(lambda pair: connect(*pair), pairs))

    def _late_seconds(self) -> float:
        relay = self._relay.late_seconds() if self._relay else 0.0
        return relay + max((player.late_seconds for player in self._players.values()), default=0.0)


@contextlib.contextmanager
def _building() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise Unavailable(f"cannot build the links: {fault}") from None
