"""The runs that need a worker process."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import testbed
from .commands import Commands, check_commands
from .forecast import forecast
from .launcher import launch_locally
from .links import Links, require_links
from .outcomes import Execution, Timing, TooSlow, Unavailable
from .relay import find_relay
from .sandbox import fresh_namespaces, in_worker
from .simulation import model_spans
from .traces import Traces, in_sequence, read_scripts, retimed, split_off_setup

_Result = TypeVar("_Result")

_LARGEST_SLOWDOWN = 1000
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


def replay(links: Links, traces: Traces, timeout: float | None = None, model_setup: bool = False) -> Timing:
    """Plays the traces on Mininet hosts with real bytes, as if each party had its own cores.

    With `model_setup`, the set-up is modelled and only the queries are played.
    """
    links, relay = require_links(links, traces), find_relay()
    modelled, played = split_off_setup(read_scripts(traces)) if model_setup else ({}, read_scripts(traces))
    plan = forecast(links, played)
    attempt = partial(testbed.replay, relay, links, played, timeout, plan)
    execution, spans = _slowing_down(attempt, plan.time_scale)
    if modelled:
        spans = in_sequence(model_spans(links, modelled), spans)
    return Timing(
        execution.time_scale, execution.probes, retimed(traces, spans), late_seconds=execution.late_seconds
    )


def _slowing_down(attempt: Callable[[float], _Result], time_scale: float = 1.0) -> _Result:
    """Tries ever larger time scales, each in fresh namespaces, until the machine keeps up."""
    slowest = _LARGEST_SLOWDOWN * time_scale
    while True:
        try:
            return in_worker(partial(attempt, time_scale), fresh_namespaces())
        except TooSlow as miss:
            slower = time_scale * min(max(2, _HEADROOM * miss.factor), _LARGEST_STEP)
            if slower > slowest:
                raise Unavailable(f"even at time scale {time_scale:g}, {miss}") from None
            time_scale = float(math.ceil(slower)) if slower > 1 else 2.0 ** math.floor(math.log2(slower))
