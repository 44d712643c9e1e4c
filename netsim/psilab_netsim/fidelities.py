"""The runs that need a worker process."""

import os
from functools import partial
from pathlib import Path

from .commands import Commands, check_commands
from .launcher import launch_locally
from .links import Links
from .outcomes import Execution, Timing, Unavailable
from .sandbox import in_worker
from .traces import Traces


def namespaces_problem() -> str | None:
    return "the relay is not built"


def emulate(links: Links, commands: Commands, *, logs: Path, timeout: float | None = None) -> Execution:
    raise Unavailable(namespaces_problem())


def replay(links: Links, traces: Traces, *, timeout: float | None = None) -> Timing:
    raise Unavailable(namespaces_problem())


def run_local(commands: Commands, *, logs: str | os.PathLike[str], timeout: float | None = None) -> Execution:
    check_commands(commands)
    Path(logs).mkdir(parents=True, exist_ok=True)
    in_worker(partial(launch_locally, commands, Path(logs), timeout))
    return Execution(1.0, [])
