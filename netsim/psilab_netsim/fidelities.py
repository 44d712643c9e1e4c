"""The runs that need a worker process."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import testbed
from .commands import Commands, check_commands
from .launcher import launch_locally
from .links import Links, require_links
from .outcomes import Execution, Timing, TooSlow, Unavailable
from .relay import find_relay
from .sandbox import fresh_namespaces, in_worker
from .traces import Traces, read_scripts, retimed

_Result = TypeVar("_Result")

_LARGEST_TIME_SCALE = 1000
# A link that only just passes its probe has nothing to spare once the parties compute.
_HEADROOM = 1.5
# One stall of the machine says little about how far behind it is.
_LARGEST_STEP = 8


def namespaces_problem() -> str | None:
    """Why this machine cannot emulate, in one line. It finds out by building a link."""
    try:
        in_worker(partial(testbed.build_a_link, find_relay()), fresh_namespaces())
    except Unavailable as problem:
        return str(problem)
    return None


def run_local(commands: Commands, logs: str | os.PathLike[str], timeout: float | None = None) -> Execution:
    """Runs the commands on 127.0.0.1, unshaped."""
    check_commands(commands)
    Path(logs).mkdir(parents=True, exist_ok=True)
    in_worker(partial(launch_locally, commands, Path(logs), timeout))
    return Execution(1.0, [])


def emulate(
    links: Links, commands: Commands, logs: str | os.PathLike[str], timeout: float | None = None
) -> Execution:
    """Runs each command on its own Mininet host. They start afresh if the time scale must be raised."""
    check_commands(commands)
    links = require_links(links, commands)
    Path(logs).mkdir(parents=True, exist_ok=True)
    return _slowing_down(partial(testbed.emulate, find_relay(), links, commands, Path(logs), timeout))


def replay(links: Links, traces: Traces, timeout: float | None = None) -> Timing:
    """Plays the traces on Mininet hosts with real bytes, as if each party had its own cores."""
    links = require_links(links, traces)
    execution, spans = _slowing_down(
        partial(testbed.replay, find_relay(), links, read_scripts(traces), timeout)
    )
    return Timing(execution.time_scale, execution.probes, retimed(traces, spans))


def _slowing_down(attempt: Callable[[float], _Result]) -> _Result:
    """Tries ever larger time scales, each in fresh namespaces, until the machine keeps up."""
    time_scale = 1.0
    while True:
        try:
            return in_worker(partial(attempt, time_scale), fresh_namespaces())
        except TooSlow as miss:
            slower = float(math.ceil(time_scale * min(max(2, _HEADROOM * miss.factor), _LARGEST_STEP)))
            if slower > _LARGEST_TIME_SCALE:
                raise Unavailable(f"even {time_scale:g} times slower, {miss}") from None
            time_scale = slower
