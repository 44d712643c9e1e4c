"""Copies a results folder without anybody's items or folders' names, so that it can be published."""

import csv
import io
import lzma
import re
import secrets
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from psilab.errors import InputError
from psilab.results.local_paths import PathRemover, texts_in, texts_in_study
from psilab.study.reader import is_resolved
from psilab_analysis import build_report
from psilab_analysis.results import Results, load_results
from psilab_analysis.sections.servers import runs_in_timelines
from psilab_records import archive
from psilab_records.csv_files import csv_bytes, guarded
from psilab_records.digests import Digests, sealed
from psilab_records.files import (
    PARTIAL,
    encoded,
    is_stored,
    json_bytes,
    read_bytes,
    read_json,
    read_yaml,
    write_bytes,
    write_json,
    yaml_text,
)
from psilab_records.folder import Folder

# The id of a set, a run or an execution is a hash of items, and would confirm a guess of a small set.
_ID = re.compile(rb"\b[efrs][0-9a-f]{15}\b")
_Document = dict[str, object]  # Files are copied key by key, so that those of any release stay whole.
_TRACES = ("trace-*.json", "servers.json")
_STUDY_HEADER = "# The study as psilab resolved it. To run it, put the files that it names beside it.\n"
_GIT_ATTRIBUTES = "# manifest.json holds these files' digests, so git must keep their line ends.\n* -text\n"


def export(folder: Folder, target: Path, small: bool = False) -> None:
    """The copy appears whole or not at all. Raises ResultsError if the folder cannot be read."""
    if target.is_symlink() or (target.exists() and (not target.is_dir() or any(target.iterdir()))):
        raise InputError(f"{target} exists already, and was left as it is. Name a new or empty folder.")
    results = load_results(folder.root)
    remover = _path_remover(folder, results)
    new_ids: dict[bytes, bytes] = {}

    def renamed(content: bytes) -> bytes:
        return _ID.sub(
            lambda old: new_ids.setdefault(old[0], old[0][:1] + secrets.token_hex(8)[1:].encode()), content
        )

    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(PARTIAL, ".", target.parent) as scratch:
        copy = Folder(Path(scratch, "copy"))
        for path, content in _public_files(folder, results, remover):
            write_bytes(copy.root / renamed(folder.name_of(path).encode()).decode(), renamed(content))
        for table in filter(Path.is_file, (copy.table("runs"), copy.table("hashing"))):
            _remove_paths(table, remover)
        _record_digests(copy)
        build_report(copy.root)
        if small:
            _shrink(copy, {renamed(run_id.encode()).decode() for run_id in runs_in_timelines(results)})
        (copy.root / ".gitattributes").write_text(_GIT_ATTRIBUTES)
        copy.root.replace(target)


def _path_remover(folder: Folder, results: Results) -> PathRemover:
    values = [*texts_in_study(folder.study)] if folder.study.is_file() else []
    values += texts_in([spec.computation.parameters for spec in results.specs.values()])
    folders = [folder.root.absolute(), folder.root.resolve(), Path(sys.prefix)]
    folders += (Path(spec.program.folder) for spec in results.specs.values() if spec.program)
    return PathRemover([*values, *shlex.split(results.manifest.command)], folders)


def _public_files(folder: Folder, results: Results, remover: PathRemover) -> Iterator[tuple[Path, bytes]]:
    """All that is copied. Sets, outputs, logs and the digests of any of them are not."""
    manifest = read_json(folder.manifest, _Document) | {"command": "psilab run study.yaml", "files": {}}
    yield folder.manifest, json_bytes(remover.data(manifest))
    if folder.study.is_file():
        header = _STUDY_HEADER if is_resolved(folder.study) else ""
        yield folder.study, encoded(header + remover.study(folder.study))
    as_they_are = [folder.calibration, *folder.tables]
    for run_id in results.specs:
        path = folder.settings(run_id)
        yield path, encoded(yaml_text(remover.data(read_yaml(path, _Document))))
        as_they_are += _traces(folder.run(run_id))
    for run_id, repeat in results.outcomes:
        path = folder.record(run_id, repeat)
        yield path, json_bytes(remover.data(read_json(path, _Document)))
    for path in as_they_are:
        if is_stored(path):
            yield path, read_bytes(path)


def _traces(place: Path) -> list[Path]:
    """With servers.json, and by the names that they have when unpacked."""
    names = [*(path.name for path in place.glob("*")), *archive.names_beside(place / "run.yaml")]
    paths = {place / name.removesuffix(".xz") for name in names}
    return sorted(path for path in paths if any(map(path.match, _TRACES)))


def _remove_paths(table: Path, remover: PathRemover) -> None:
    rows = csv.reader(io.StringIO(table.read_bytes().decode("utf-8-sig"), newline=""))
    # A file's name may start as a formula does.
    content = csv_bytes(
        [cell if (short := remover.text(cell)) == cell else guarded(short) for cell in row] for row in rows
    )
    write_bytes(table, content)


def _record_digests(copy: Folder) -> None:
    files = [*copy.tables]
    for place in sorted(copy.root.glob("runs/*")):
        files += [*sorted(place.glob("run*")), *_traces(place)]
    digests = Digests(copy.root).of_files(files)
    write_json(copy.manifest, sealed(read_json(copy.manifest, _Document) | {"files": digests}))


def _shrink(copy: Folder, drawn: set[str]) -> None:
    """Keeps the PDF, the CSV files, and what the report is built from, with the `drawn` runs' traces."""
    root = copy.root
    shutil.rmtree(root / "figures", ignore_errors=True)
    unused = [trace for trace in root.glob("runs/*/trace-*.json") if trace.parent.name not in drawn]
    for path in (*unused, *root.glob("tables/*.md"), *root.glob("tables/*.tex")):
        path.unlink()
    _record_digests(copy)
    if (root / "runs").is_dir():
        archive.pack(root / "runs")
    for path in root.glob("measurements.csv"):
        path.with_name(f"{path.name}.xz").write_bytes(lzma.compress(path.read_bytes()))
        path.unlink()
