"""Starts the parties, answers their `sync` lines, and finds who is at fault."""

import contextlib
import math
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .. import linux
from ..outcomes import PartyFailed, Phase, TimedOut
from ..sandbox import last_line
from .usage import Watch

_PEER_WENT_AWAY = 3
# How long a party whose connection has closed gets to exit and say why.
_GRACE_SECONDS = 2.0
_LOG_TAIL_BYTES = 4096
_NETWORK_WAITS = ("poll", "select", "sk_wait", "sk_stream_wait", "wait_woken", "accept")
_TURN_WAITS = ("lock_inode_wait",)
_BARRIER_WAITS = ("pipe_read", "pipe_wait")  # for one whose "sync" we have not read yet
# Exits are polled for, since some builds of Python and some kernels have no pidfd_open.
_POLL_SECONDS, _EXIT_SECONDS = 0.1, 0.005
_LOOKS, _SECONDS_BETWEEN_LOOKS = 8, 0.05


class Party:
    """A running command. It starts in the calling thread's network namespace."""

    def __init__(self, name: str, words: Sequence[str], logs: Path) -> None:
        self.name = name
        self.syncs = 0
        self.marks = 0
        self.state = ""
        self.for_the_others: list[bytes] = []
        self._log = logs / f"{name}.log"
        self._unfinished_line = b""
        with self._log.open("wb") as log:
            try:
                self.process = subprocess.Popen(
                    words,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                    preexec_fn=linux.end_with_parent,
                )
            except OSError as fault:
                raise PartyFailed(name, f"cannot start {words[0]}: {fault.strerror}") from None
        assert self.process.stdin and self.process.stdout
        self._input = self.process.stdin
        self.output = self.process.stdout.fileno()
        self.output_closed = False  # It closes a moment before the party exits.

    def listen(self) -> None:
        """Takes in the lines that it has printed for the launcher."""
        data = os.read(self.output, 1 << 16)
        *lines, rest = (self._unfinished_line + data).split(b"\n")
        self._unfinished_line = rest[:256]
        self.syncs += sum(line.strip() == b"sync" for line in lines)
        self.marks += sum(line.strip() == b"phase" for line in lines)
        for first, _, others in (line.partition(b" ") for line in lines):
            if first == b"all":
                self.for_the_others.append(others)
            elif first == b"state":
                self.state = others.decode(errors="replace")
        self.output_closed = not data

    def release(self) -> None:
        self.syncs -= 1
        self.tell(b"")

    def tell(self, line: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._input.write(line + b"\n")

    def waits_for_others(self) -> bool:
        try:
            waiting_in = Path(f"/proc/{self.process.pid}/wchan").read_text()
        except OSError:
            return False
        return any(name in waiting_in for name in _NETWORK_WAITS + _TURN_WAITS + _BARRIER_WAITS)

    def failure(self) -> PartyFailed:
        status = self.process.returncode
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_TAIL_BYTES))
            said = last_line(log.read())
        if status < 0:
            names = {number.value: number.name for number in signal.Signals}
            killed = f"killed by {names.get(-status, f'signal {-status}')}"
            # SIGKILL leaves no time to explain, and the last line may be a program's, with an item in it.
            return PartyFailed(
                self.name, f"{killed}: {said}" if said and status != -signal.SIGKILL else killed
            )
        return PartyFailed(self.name, said or f"exited with status {status}")


def supervise(
    parties: Sequence[Party],
    timeout: float | None,
    time_scale: float = 1.0,
    on_barrier: Callable[[], None] = lambda: None,
    relay_pid: int | None = None,
    on_restart: Callable[[], None] = lambda: None,
    on_the_way: Callable[[], None] = lambda: None,
) -> list[Phase]:
    """Returns when all have exited with 0. The worker ends those that a fault leaves running."""
    # The first party to be released must not take the core before the others are.
    linux.wake_on_time()
    deadline = math.inf if timeout is None else time.monotonic() + timeout * time_scale
    running = list(parties)
    lost_peer: list[Party] = []
    watch = Watch({party.name: party.process.pid for party in parties}, relay_pid)
    with selectors.DefaultSelector() as selector:
        for party in parties:
            selector.register(party.output, selectors.EVENT_READ, party)
        while running and (left := deadline - time.monotonic()) > 0:
            ending = any(party.output_closed for party in running)
            for key, _ in selector.select(min(left, _EXIT_SECONDS if ending else _POLL_SECONDS)):
                key.data.listen()
                while key.data.marks:
                    key.data.marks -= 1
                    watch.mark()
                while key.data.for_the_others:
                    line = key.data.for_the_others.pop(0)
                    if line == b"restart":
                        watch.restart()
                        on_restart()
                    for other in parties:
                        if other is not key.data:
                            other.tell(line)
                if key.data.output_closed:
                    selector.unregister(key.fd)
            watch.look()
            on_the_way()
            exited = [party for party in running if party.process.poll() is not None]
            # Of two that ended together, one that a signal killed did not end because of the other.
            for party in sorted(exited, key=lambda party: party.process.wait()):
                running.remove(party)
                if party.process.returncode == _PEER_WENT_AWAY:
                    lost_peer.append(party)
                    deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
                elif party.process.returncode != 0:
                    raise party.failure()
            if running and not lost_peer and all(party.syncs for party in running):
                _require_all_present(parties)
                watch.mark()
                on_barrier()
                while all(party.syncs for party in parties):
                    for party in parties:
                        party.release()
    if lost_peer:
        raise _exited_party(parties, lost_peer)
    if running:
        hanging = _likeliest_to_hang(running)
        raise TimedOut.after(hanging.name, timeout, hanging.state)
    return watch.phases()


def _likeliest_to_hang(running: Sequence[Party]) -> Party:
    """One that waits at the barrier or on a socket is most likely waiting for the one that hangs.

    A single look would also blame one that is busy for just that moment.
    """
    waits = dict.fromkeys(running, 0)
    for _ in range(_LOOKS):
        for party in running:
            waits[party] += party.waits_for_others()
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return min(running, key=lambda party: (party.syncs, not party.state, waits[party]))


def _require_all_present(parties: Iterable[Party]) -> None:
    for party in parties:
        if party.process.returncode is not None:
            raise PartyFailed(party.name, "exited before the others had finished")


def _exited_party(parties: Iterable[Party], lost_peer: Sequence[Party]) -> PartyFailed:
    others = [party for party in parties if party not in lost_peer]
    suspects = [party for party in others if party.process.returncode is not None or len(others) == 1]
    if not suspects:
        return lost_peer[0].failure()
    return PartyFailed(suspects[0].name, f"went away while {lost_peer[0].name} still needed it")
