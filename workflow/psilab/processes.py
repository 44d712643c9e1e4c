"""Ties processes' lives together, so that none outlives the command that started it."""

import ctypes
import os
import signal

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36


def end_with(parent: int, how: signal.Signals) -> None:
    ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, int(how), 0, 0, 0)
    if os.getppid() != parent:
        signal.raise_signal(how)


def adopt_orphans() -> None:
    """Makes descendants that lose their parent this process's children, so that it can wait for them."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
