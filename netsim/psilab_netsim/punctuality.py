"""Judges whether the links kept time during a run. A probe only shows that they could before it."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from .outcomes import RTT_TOLERANCE_SECONDS, TOLERANCE, TooSlow

# The other half of the tolerance is left for what the probes found.
_ALLOWED_SHARE = TOLERANCE / 2


class _Reading(NamedTuple):
    time: float
    late_seconds: float


class Punctuality:
    """The first stage is judged alone and the later ones together, as their times are reported."""

    def __init__(self, late_seconds: Callable[[], float], time_scale: float) -> None:
        self._late_seconds = late_seconds
        self._time_scale = time_scale
        self._start = self._read()
        self._barriers: list[_Reading] = []

    def at_barrier(self) -> None:
        self._barriers.append(self._read())
        if len(self._barriers) == 2:
            self._judge(*self._barriers)

    def at_end(self) -> None:
        if len(self._barriers) < 2:
            self._judge(self._start, self._read())
        else:
            self._judge(self._barriers[1], self._barriers[-1])

    def _read(self) -> _Reading:
        late_seconds = self._late_seconds()
        if late_seconds == math.inf:
            raise TooSlow("the relay could not take packets as fast as they came")
        return _Reading(time.monotonic(), late_seconds)

    def _judge(self, start: _Reading, end: _Reading) -> None:
        late, seconds = end.late_seconds - start.late_seconds, end.time - start.time
        allowed = _ALLOWED_SHARE * seconds + RTT_TOLERANCE_SECONDS * self._time_scale
        if late > allowed:
            raise TooSlow(f"packets were late for {late:.2g} of {seconds:.2g} s", late / allowed)
