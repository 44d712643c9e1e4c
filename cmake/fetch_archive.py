"""Unpack folders of a source archive or a wheel from the user's Python index, running none of its code."""

import argparse
import ast
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from unearth import PackageFinder
from unearth.fetchers import PyPIClient


def pip_setting(name: str) -> str | None:
    """What pip would use for `name`: the environment first, then its configuration files."""
    if value := os.environ.get("PIP_" + name.upper().replace("-", "_")):
        return value
    listed = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True, check=False
    )
    settings = dict(line.split("=", 1) for line in listed.stdout.splitlines() if "=" in line)
    for section in ("install", "global"):
        if quoted := settings.get(f"{section}.{name}"):
            return str(ast.literal_eval(quoted))
    return None


def download(requirement: str, sha256: str, pattern: str, folder: Path) -> Path:
    indexes = [url for url in [pip_setting("index-url")] if url]
    finder = PackageFinder(
        session=PyPIClient(verify=pip_setting("cert") or True, timeout=180),  # type: ignore[arg-type]
        index_urls=indexes,
        ignore_compatibility=True,
    )
    links = (package.link for package in finder.find_matches(requirement))
    link = next((link for link in links if fnmatch(link.filename, pattern)), None)
    if link is None:
        sys.exit(
            f"The Python index has no {pattern} of {requirement}. Check pip's index-url and the network."
        )
    archive = folder / link.filename
    response = finder.session.get(link.normalized)
    response.raise_for_status()
    archive.write_bytes(response.content)
    found = hashlib.sha256(response.content).hexdigest()
    if found != sha256:
        sys.exit(f"{archive.name} has the SHA-256 {found}, but {sha256} is pinned. Nothing was unpacked.")
    return archive


def regular_files(archive: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Each file's path and contents. A source archive's top folder is left off the paths."""
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            for entry in wheel.infolist():
                if not entry.is_dir():
                    yield PurePosixPath(entry.filename), wheel.read(entry)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (source := tar.extractfile(member)):
                yield PurePosixPath(*PurePosixPath(member.name).parts[1:]), source.read()


def unpack(archive: Path, inner: list[PurePosixPath], destination: Path) -> None:
    """Copy what is under each `inner` folder into the one destination."""
    for path, contents in regular_files(archive):
        for folder in inner:
            if path.is_relative_to(folder) and ".." not in path.parts:
                target = destination / path.relative_to(folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(contents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requirement")
    parser.add_argument("sha256")
    parser.add_argument("folders", nargs="+", type=PurePosixPath)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--file", default="*.tar.gz", help="a pattern for the name of the archive or wheel")
    arguments = parser.parse_args()
    shutil.rmtree(arguments.destination, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        archive = download(arguments.requirement, arguments.sha256, arguments.file, Path(scratch))
        unpack(archive, arguments.folders, arguments.destination)


if __name__ == "__main__":
    main()
