"""The files that a study names. Their paths are absolute, or relative to the study."""

import glob
from pathlib import Path

from psilab.errors import quote, suggest


def located(name: str, base: Path) -> Path:
    return base / (Path(name).expanduser() if name.startswith("~/") else name)


def anchored(name: str, base: Path) -> str:
    """A set file's path or glob from the study's folder, whose own name is never a glob."""
    is_glob = glob.escape(name) != name and not located(name, base).exists()
    return str(located(name, Path(glob.escape(str(base))) if is_glob else base))


def missing(name: str, path: Path) -> str:
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggest(path.name, beside)
    if not hint.startswith("Did"):
        hint = "Paths are absolute, or relative to the study, with / between folders."
    return f"there is no file {quote(name)} (looked for {path.absolute()}). {hint}"
