"""Copies a results folder without anybody's items, so that it can be published."""

import lzma
import re
import secrets
import shutil
import tempfile
from pathlib import Path

from psilab.errors import Refusal
from psilab.files import PARTIAL
from psilab.folder import Folder
from psilab_analysis import build_report
from psilab_analysis.results import as_stored, load_results

# All that is copied. Sets, outputs and logs are not.
_OF_THE_STUDY = (
    "study.yaml",
    "manifest.json",
    "calibration.json",
    "runs.csv",
    "measurements.csv",
    "hashing.csv",
)
_OF_A_RUN = ("run.yaml", "run.json", "run-*.json", "trace-*.json", "trace-*.json.xz")
# The id of a set or a run is a hash of items, and would confirm a guess of a small set.
_ID = re.compile(rb"\b[rfs][0-9a-f]{15}\b")


def export(folder: Folder, target: Path, small: bool = False) -> None:
    """The copy appears whole or not at all. Raises ReportError if the folder cannot be read."""
    if target.is_symlink() or (target.exists() and (not target.is_dir() or any(target.iterdir()))):
        raise Refusal(f"{target} exists already, and was left as it is. Name a new or empty folder.")
    run_ids = load_results(folder.root).settings
    files = [as_stored(folder.root / name) for name in _OF_THE_STUDY]
    files += [path for run_id in run_ids for name in _OF_A_RUN for path in folder.run(run_id).glob(name)]
    new_ids: dict[bytes, bytes] = {}

    def renamed(content: bytes) -> bytes:
        return _ID.sub(
            lambda old: new_ids.setdefault(old[0], old[0][:1] + secrets.token_hex(8)[1:].encode()), content
        )

    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(PARTIAL, ".", target.parent) as scratch:
        copy = Path(scratch, "copy")
        for path in filter(Path.is_file, files):
            to = copy / renamed(bytes(path.relative_to(folder.root))).decode().removesuffix(".xz")
            to.parent.mkdir(parents=True, exist_ok=True)
            stored = path.read_bytes()
            to.write_bytes(renamed(lzma.decompress(stored) if path.suffix == ".xz" else stored))
        build_report(copy)
        if small:
            _shrink(copy)
        copy.replace(target)


def _shrink(copy: Path) -> None:
    """Keeps the PDF, the CSV files, and what the report is built from."""
    shutil.rmtree(copy / "figures", ignore_errors=True)
    drawn = {trace.parent for trace in copy.glob("runs/*/trace-leader.json")}  # as timelines
    unused = [trace for trace in copy.glob("runs/*/trace-*.json") if trace.parent not in drawn]
    for path in (*unused, *copy.glob("tables/*.md"), *copy.glob("tables/*.tex")):
        path.unlink()
    for path in (*copy.glob("runs/*/trace-*.json"), *copy.glob("measurements.csv")):
        path.with_name(f"{path.name}.xz").write_bytes(lzma.compress(path.read_bytes()))
        path.unlink()
