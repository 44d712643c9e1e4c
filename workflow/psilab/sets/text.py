"""The lines of a set file, whatever its compression, encoding and line ends."""

import codecs
import contextlib
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

MOST_ITEM_BYTES = 64 * 1024
MOST_LINE_LETTERS = 16 * 1024 * 1024
# Unicode's White_Space, and the byte-order mark that joining two files leaves inside.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_BLOCK_BYTES = 1 << 20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class BadFile(Exception):
    """`key` is the key of the set, such as `column`, that the remedy concerns."""

    def __init__(self, message: str, line: int | None = None, key: str = "file") -> None:
        super().__init__(message)
        self.line = line
        self.key = key


def too_long(line: int) -> BadFile:
    return BadFile("an item is over the limit of 64 KiB. Is this the right file, with one item a line?", line)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadFile(f"the gzip file is damaged or cut short ({error}). Copy it again") from None
    except OSError as error:
        raise BadFile(f"cannot read it: {error.strerror or error}") from None


def line_batches(stream: io.BufferedIOBase, encoding: str | None) -> Iterator[list[str]]:
    """Lines with their ends. Only CR, LF and CRLF end one."""
    data = stream.read(_BLOCK_BYTES)
    name = _encoding(data, encoding)
    decoder = codecs.getincrementaldecoder(name)()
    rest, done = "", 0
    while True:
        state = decoder.getstate()
        try:
            text = rest + decoder.decode(data, final=not data)
        except UnicodeError as error:
            raise _undecodable(error, name, state, data, rest, done) from None
        if "\0" in text:
            message = "this holds a zero byte, so it is not text. Save it as UTF-8, or give its `encoding`"
            raise BadFile(message, done + _breaks(text[: text.index("\0")]) + 1, "encoding")
        lines = io.StringIO(text, newline="").readlines()
        rest = lines.pop() if data and lines else ""
        done += len(lines)
        yield lines
        if len(rest) > MOST_LINE_LETTERS:
            raise too_long(done + 1)
        if not data:
            return
        data = stream.read(_BLOCK_BYTES)


def _encoding(start: bytes, given: str | None) -> str:
    try:
        if given:
            "".encode(given)
    except (LookupError, UnicodeError):
        message = f"'{given}' is not an encoding. Give one such as utf-8, cp1252, latin-1 or shift_jis"
        raise BadFile(message, key="encoding") from None
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    if given and codecs.lookup(given).name != "utf-16":
        return given
    # UTF-16 without its mark: Latin letters and line ends put a zero in every other byte.
    even, odd = start[0:4096:2].count(0), start[1:4096:2].count(0)
    if given or max(even, odd) * 4 > min(len(start), 4096):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _undecodable(
    error: UnicodeError, name: str, state: tuple[bytes, int], data: bytes, rest: str, done: int
) -> BadFile:
    """Decodes the block again, byte by byte, to find the line."""
    decoder = codecs.getincrementaldecoder(name)()
    decoder.setstate(state)
    good = [rest]
    with contextlib.suppress(UnicodeError):
        for index in range(len(data)):
            good.append(decoder.decode(data[index : index + 1]))
    shown = (
        f" ({error.object[error.start : error.end].hex(' ')})"
        if isinstance(error, UnicodeDecodeError)
        else ""
    )
    message = (
        f"these bytes{shown} are not {name.upper()}. Give the file's `encoding`, such as encoding: cp1252"
    )
    return BadFile(message, done + _breaks("".join(good)) + 1, "encoding")


def _breaks(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
