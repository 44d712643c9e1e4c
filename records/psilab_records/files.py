"""Writes files whole or not at all, and reads them back as typed records."""

import contextlib
import hashlib
import json
import lzma
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from psilab_records import FORMAT_VERSION, archive
from psilab_records.errors import ResultsError, damaged

T = TypeVar("T")
PARTIAL = ".psilab-partial"


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as file:
        file.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, encoded(text))


def write_json(path: Path, content: object) -> None:
    write_bytes(path, json_bytes(content))


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def json_bytes(content: object) -> bytes:
    return encoded(json.dumps(content, indent=1, ensure_ascii=False, default=msgspec.to_builtins) + "\n")


def yaml_text(content: object, indent: str = "") -> str:
    """JSON's scalars and lists are YAML too, which spares each run the import of a YAML library."""
    return "".join(
        f"{indent}{key}:\n{yaml_text(value, indent + '  ')}"
        if isinstance(value, dict) and value
        else f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in msgspec.to_builtins(content).items()
    )


def content_id(prefix: str, content: object) -> str:
    """The prefix is a letter, so that no spreadsheet takes an id for a number."""
    return prefix + digest_of_json(content)[:15]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_json(content: object) -> str:
    return digest_of(json.dumps(content, sort_keys=True, default=msgspec.to_builtins).encode())


def as_stored(path: Path) -> Path:
    """The file that holds this one: in a small export, a compressed copy or the archive of all runs."""
    if path.is_file():
        return path
    packed = path.with_name(f"{path.name}.xz")
    return packed if packed.is_file() else archive.holding(path) or path


def is_stored(path: Path) -> bool:
    stored = as_stored(path)
    return path.name in archive.names_beside(path) if stored == archive.holding(path) else stored.is_file()


def read_bytes(path: Path) -> bytes:
    """Wherever it is stored."""
    stored = as_stored(path)
    if stored == archive.holding(path):
        return archive.read(stored, path)
    return lzma.decompress(stored.read_bytes()) if stored.suffix == ".xz" else stored.read_bytes()


def read_json(path: Path, kind: type[T]) -> T:
    """Raises DamagedFolder if the file is missing, or does not hold a `kind`."""
    return converted(path, _parsed(path, json.loads), kind)


def read_json_or_none(path: Path, kind: type[T]) -> T | None:
    """For a file that can be made again, where a damaged one counts as missing."""
    try:
        return read_json(path, kind)
    except ResultsError:
        return None


def read_yaml(path: Path, kind: type[T]) -> T:
    from ruamel.yaml import YAML  # Slow to import, and no run needs it.
    from ruamel.yaml.error import YAMLError

    return converted(path, _parsed(path, YAML(typ="safe").load, YAMLError), kind)


def converted(path: Path, content: object, kind: type[T]) -> T:
    """What was parsed from a file, as a record."""
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise damaged(path, str(error)) from error


def _parsed(path: Path, parse: Callable[[str], object], fault: type[Exception] = ValueError) -> object:
    try:
        content = parse(read_bytes(path).decode())
    except (OSError, ValueError, EOFError, lzma.LZMAError, fault) as error:
        raise damaged(path, " ".join(str(error).split())) from error
    if not isinstance(content, dict):
        raise damaged(path, "it holds no keys and values")
    version = content.get("format_version", FORMAT_VERSION)
    if not isinstance(version, int):
        raise damaged(path, f"its format_version is {version!r}")
    if version > FORMAT_VERSION:
        raise ResultsError(
            f"{path} has format {version}, but this psilab reads up to {FORMAT_VERSION}. Upgrade psilab."
        )
    return content
