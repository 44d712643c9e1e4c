"""The .items format, which the engine reads and writes too."""

import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_HEADER = struct.Struct("<8sQII")
_MAGIC = b"psiset01"
TEXT = 0  # The item_bits of text.


class Damaged(Exception):
    pass


def header(count: int, item_bits: int) -> bytes:
    return _HEADER.pack(_MAGIC, count, item_bits, 0)


def width(item_bits: int) -> int:
    return (item_bits + 7) // 8


def pack_texts(items: list[bytes]) -> bytes:
    lengths = struct.pack(f"<{len(items)}I", *map(len, items))
    return b"".join((header(len(items), TEXT), lengths, b"".join(items)))


@dataclass(frozen=True)
class Stored:
    count: int
    item_bits: int
    body: memoryview

    def texts(self) -> Iterator[bytes]:
        ends = itertools.accumulate(self.body[: 4 * self.count].cast("I"), initial=4 * self.count)
        return (bytes(self.body[start:end]) for start, end in itertools.pairwise(ends))


def load(path: Path) -> Stored:
    data = memoryview(path.read_bytes())
    if len(data) >= _HEADER.size:
        magic, count, item_bits, _ = _HEADER.unpack_from(data)
        body = data[_HEADER.size :]
        size = count * (4 if item_bits == TEXT else width(item_bits))
        if item_bits == TEXT and size <= len(body):
            size += sum(body[:size].cast("I"))
        if magic == _MAGIC and item_bits <= 128 and size == len(body):
            return Stored(count, item_bits, body)
    raise Damaged(f"{path.name} is not a whole set file")
