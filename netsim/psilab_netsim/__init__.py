"""Runs commands on emulated links, and replays or models their traces. Knows no protocol."""

from .commands import Endpoint, TimeScale
from .fidelities import emulate, namespaces_problem, replay, run_local
from .links import Link
from .outcomes import Execution, PartyFailed, Probe, Timing, Unavailable
from .simulation import model
from .traces import floor_seconds

__all__ = [
    "Endpoint",
    "Execution",
    "Link",
    "PartyFailed",
    "Probe",
    "TimeScale",
    "Timing",
    "Unavailable",
    "emulate",
    "floor_seconds",
    "model",
    "namespaces_problem",
    "replay",
    "run_local",
]
