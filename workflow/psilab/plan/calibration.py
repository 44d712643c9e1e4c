"""What this machine's operations cost. `auto` chooses by it, and a results folder keeps it for its reruns."""

import contextlib
import logging
import math
import os
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from psilab import locks, machine
from psilab.errors import InputError
from psilab.implementations import engine
from psilab.implementations.requests import OperationCosts
from psilab.study.reader import is_resolved
from psilab_records import FORMAT_VERSION
from psilab_records.files import content_id, write_json
from psilab_records.folder import Folder

_log = logging.getLogger("psilab")
_RECENT_SECONDS = 600  # A shared machine's speed can change by a factor of two within an hour.


class Calibration(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    cpu: str
    costs: OperationCosts


def for_study(study: Path | None, out: Path) -> Calibration:
    """That of the study's results, or of the results that it was resolved for, or else this machine's."""
    folders = [Folder(out), *([Folder(study.parent)] if study and is_resolved(study) else [])]
    for folder in folders:
        if folder.manifest.exists() or folder.work.is_dir():
            try:
                return _read(folder.calibration)
            except FileNotFoundError:
                continue
            except ValueError:
                raise InputError(
                    f"{folder.calibration} is damaged. Delete it: `auto` then chooses afresh, and the runs "
                    "for which it chooses otherwise run again."
                ) from None
    return of_this_machine()


def recent() -> Calibration:
    """This machine's, timed again if it is old. An old one serves while a study holds the machine."""

    def refuse() -> None:
        raise BlockingIOError

    if old := _cached():
        with contextlib.suppress(BlockingIOError):
            return _cached(_RECENT_SECONDS) or _measured(_RECENT_SECONDS, refuse)
    return old or of_this_machine()


def of_this_machine() -> Calibration:
    return _cached() or _measured(math.inf, lambda: _log.info("Waiting for another study on this machine"))


def _cache() -> Path:
    """Raises RuntimeError where there is no home."""
    described = engine.describe()
    name = content_id("calibration-", [machine.describe().cpu, described.versions, described.source_hash])
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "psilab", f"{name}.json").expanduser()


def _cached(most_seconds_old: float = math.inf) -> Calibration | None:
    with contextlib.suppress(OSError, RuntimeError, ValueError):
        if time.time() - _cache().stat().st_mtime <= most_seconds_old:
            return _read(_cache())
    return None


def _measured(most_seconds_old: float, on_wait: Callable[[], None]) -> Calibration:
    with locks.machine_lock(True, on_wait):
        if saved := _cached(most_seconds_old):  # Whoever held the lock may have measured it.
            return saved
        _log.info("Timing this machine's operations, which takes some seconds")
        measured = Calibration(cpu=machine.describe().cpu, costs=engine.calibrate())
        with contextlib.suppress(OSError, RuntimeError):  # Without a home, each command measures anew.
            write_json(_cache(), measured)
    return measured


def _read(path: Path) -> Calibration:
    saved = msgspec.json.decode(path.read_bytes(), type=Calibration)
    if saved.cpu and all(min(point) > 0 for curve in saved.costs.values() for point in curve):
        return saved
    raise ValueError(path)
