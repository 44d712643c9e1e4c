"""Unpack one folder of a source archive from the user's Python index, without running any of its code.

Usage: fetch_archive.py NAME==VERSION SHA256 FOLDER DESTINATION
"""

import ast
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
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


def download(requirement: str, sha256: str, folder: Path) -> Path:
    indexes = [url for url in [pip_setting("index-url")] if url]
    finder = PackageFinder(
        session=PyPIClient(verify=pip_setting("cert") or True, timeout=180),
        index_urls=indexes,
        no_binary=[":all:"],
        ignore_compatibility=True,
    )
    package = finder.find_best_match(requirement).best
    if package is None:
        sys.exit(f"The Python index has no source archive of {requirement}. Check pip's index-url and the network.")
    archive = folder / package.link.filename
    response = finder.session.get(package.link.normalized)
    response.raise_for_status()
    archive.write_bytes(response.content)
    found = hashlib.sha256(response.content).hexdigest()
    if found != sha256:
        sys.exit(f"{archive.name} has the SHA-256 {found}, but {sha256} is pinned. Nothing was unpacked.")
    return archive


def unpack(archive: Path, inner: PurePosixPath, destination: Path) -> None:
    """Copy the regular files under `inner`, which is given without the archive's top folder."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
            if not member.isfile() or not path.is_relative_to(inner) or ".." in path.parts:
                continue
            source = tar.extractfile(member)
            assert source is not None
            target = destination / path.relative_to(inner)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read())


def main() -> None:
    requirement, sha256, inner, destination = sys.argv[1:]
    shutil.rmtree(destination, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        unpack(download(requirement, sha256, Path(scratch)), PurePosixPath(inner), Path(destination))


if __name__ == "__main__":
    main()
