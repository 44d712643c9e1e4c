"""Plays one party's script over real sockets. Computing is waiting, so a party needs no core of its own."""

import contextlib
import math
import select
import socket
import time
from collections import Counter
from collections.abc import Sequence

from . import linux
from .flow import Wire
from .links import Route
from .traces import Span, Step

_BLOCK = memoryview(bytes(1 << 20))
# With MSG_TRUNC the kernel discards what it reads, so nothing is written here.
_SCRATCH = bytearray(1 << 20)
_GRACE_SECONDS = 100e-6


class Player:
    def __init__(self, time_scale: float) -> None:
        self.spans: list[Span] = []
        # How long its links stood idle because it sent later than its script said.
        self.late_seconds = 0.0
        self._time_scale = time_scale
        self._sockets: dict[str, socket.socket] = {}
        self._wires: dict[str, Wire] = {}
        self._unread: Counter[str] = Counter()

    def attach(self, peer: str, connection: socket.socket, route: Route) -> None:
        connection.setblocking(False)
        self._sockets[peer] = connection
        self._wires[peer] = Wire(route.bytes_per_second / self._time_scale)

    def play(self, steps: Sequence[Step], start: float) -> None:
        """Each step starts when the last was due to end, so that oversleeping does not add up."""
        linux.be_punctual()
        for step in steps:
            if step.kind == "compute":
                end = start + step.work * self._time_scale
            else:
                end = self._send(step, start) if step.kind == "send" else self._receive(step, start)
            self.spans.append((start, end))
            start = end
        _sleep_until(start)

    def _send(self, step: Step, due: float) -> float:
        connection, wire = self._sockets[step.peer], self._wires[step.peer]
        for size, work in step.pieces():
            due += work * self._time_scale
            _sleep_until(due)
            now = time.monotonic()
            self.late_seconds += max(0.0, now - max(due + _GRACE_SECONDS, wire.free_at))
            wire.carry(size, now)
            while size:
                try:
                    size -= connection.send(_BLOCK[:size])
                except BlockingIOError:
                    self._wait_for_room(connection)
                    due = time.monotonic()
        return due

    def _wait_for_room(self, connection: socket.socket) -> None:
        watched = select.poll()
        for other in self._sockets.values():
            watched.register(other, select.POLLIN | (select.POLLOUT if other is connection else 0))
        ready = dict(watched.poll())
        for peer, other in self._sockets.items():
            if other.fileno() in ready:
                self._take(peer, math.inf)

    def _receive(self, step: Step, start: float) -> float:
        _sleep_until(start)
        watched = select.poll()
        watched.register(self._sockets[step.peer], select.POLLIN)
        first_byte = last_byte = start
        while (missing := step.size - self._unread[step.peer]) > 0:
            if not self._take(step.peer, missing):
                watched.poll()
                last_byte = time.monotonic()
                if missing == step.size:
                    first_byte = last_byte
        self._unread[step.peer] -= step.size
        return max(last_byte, first_byte + step.work * self._time_scale)

    def _take(self, peer: str, most: float) -> bool:
        with contextlib.suppress(BlockingIOError):
            size = self._sockets[peer].recv_into(_SCRATCH, int(min(most, len(_SCRATCH))), socket.MSG_TRUNC)
            self._unread[peer] += size
            return True
        return False


def _sleep_until(moment: float) -> None:
    if (seconds := moment - time.monotonic()) > 0:
        time.sleep(seconds)
