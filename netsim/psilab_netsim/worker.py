"""The child process that does a job, and takes everything that it started with it when it ends.

Its standard input brings the job and then stays open. That pipe closes however the caller ends, even by
`kill -9`, and that is the signal to stop.
"""

import contextlib
import os
import pickle
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import NoReturn

from . import linux
from .outcomes import PartyFailed, Unavailable


def _children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(status.parent.name))
    return found


def _stop() -> NoReturn:
    # The kernel does the same for the first process of a pid namespace.
    while os.getpid() != 1 and (children := _children()):
        for child in children:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    os._exit(0)


def _stop_with_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    _stop()


def main() -> None:
    linux.adopt_orphans()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        job = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_stop_with_caller, daemon=True).start()
        outcome = job()
    except (PartyFailed, Unavailable) as fault:
        outcome = fault
    except Exception as fault:
        fault.add_note(traceback.format_exc())
        outcome = fault
    try:
        pickle.dump(outcome, answers)
        answers.flush()
    finally:
        _stop()
