"""Puts the report's files in place, and takes away those that an earlier report left."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

LEDGER = ".report-files.json"
FOLDERS = ("tables", "figures")
_LONGEST_STEM = 120  # bytes; file systems take 255


def safe_stems(names: Sequence[str]) -> list[str]:
    """A file stem for each name, distinct even where case is ignored.

    A name that is safe as it stands keeps it, unless an earlier one has it.
    """
    wanted = [_safe(name) for name in names]
    stems = list(wanted)
    taken: set[str] = set()
    for index in sorted(range(len(names)), key=lambda index: wanted[index] != names[index]):
        copies = 1
        while stems[index].casefold() in taken:
            copies += 1
            stems[index] = f"{wanted[index]}-{copies}"
        taken.add(stems[index].casefold())
    return stems


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files, each atomically and in order, and remove the tables and figures that are now stale.

    The ledger holds the digest of each file written, so a file that a user added or edited is never removed.
    """
    earlier = _read_ledger(folder)
    current = {name: _digest(content) for name, content in files.items()}
    for name in FOLDERS:
        (folder / name).mkdir(exist_ok=True)
        for path in (folder / name).iterdir():
            entry = f"{name}/{path.name}"
            stale = entry in earlier and entry not in current
            if stale and path.is_file() and _digest(path.read_bytes()) == earlier[entry]:
                path.unlink()
    # The ledger goes first, so that it lists whatever an interruption leaves.
    _write(folder / LEDGER, json.dumps(current, indent=1).encode())
    for name, content in files.items():
        _write(folder / name, content)


def _safe(name: str) -> str:
    stem = re.sub(r"[^\w.-]+|\.{2,}", "-", unicodedata.normalize("NFC", name))
    return stem.encode()[:_LONGEST_STEM].decode(errors="ignore").strip(".-") or "unnamed"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_ledger(folder: Path) -> dict[str, str]:
    try:
        ledger = json.loads((folder / LEDGER).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return ledger if isinstance(ledger, dict) else {}


def _write(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
