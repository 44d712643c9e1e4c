"""One column of a table: finds the delimiter and the header, and gives the cells below it."""

import contextlib
import csv
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from psilab.errors import plural, quote
from psilab.sets.text import MOST_LINE_LETTERS, WHITE_SPACE, BadFile

Row = tuple[int, list[str]]  # Its first line, and its cells.

HEADER_WITHIN = 50
_DELIMITERS = "\t;,|"
# No line holds a zero, so as a delimiter it splits nothing.
_ZERO = "\0"


class Unusable(str):
    """Says why a cell holds no item. That is an error only in the column that is read."""


def delimited_rows(lines: Iterator[str], column: str | None, header: bool, notes: list[str]) -> Iterator[Row]:
    csv.field_size_limit(MOST_LINE_LETTERS)
    sample = list(itertools.islice(lines, HEADER_WITHIN))
    for index, line in enumerate(sample[:5]):
        if line.startswith("```"):
            raise BadFile("this is a Markdown fence. Remove it, and the one below the table", index + 1)
        if declared := re.match(r'(?i)"?sep=([^\r\n"])"?[,;\t ]*$', line.lstrip("\ufeff").rstrip("\r\n")):
            sample[index] = "\n"
            return _rows(itertools.chain(sample, lines), declared[1])
    parsed = {delimiter: _sample_rows(sample, delimiter) for delimiter in _DELIMITERS}
    delimiter = _by_header(parsed, column) if header and column else None
    if delimiter == _ZERO and any(len(cells) > 1 for _, cells in parsed[","]):
        notes.append("has one column, so commas in a line are part of its item")
    return _rows(itertools.chain(sample, lines), delimiter or _by_shape(parsed, must_be_clear=not header))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    ended = False

    def with_end() -> Iterator[str]:
        nonlocal ended
        for index, text in enumerate(lines):
            yield text if index else text.lstrip("\ufeff")
        ended = True

    reader = csv.reader(with_end(), delimiter=delimiter, skipinitialspace=delimiter != " ")
    line = 1
    try:
        for cells in reader:
            if ended:  # The reader looks past the last line only from inside quotes.
                raise BadFile(
                    "a quote opens here and never closes. Close it, or double it inside quotes", line
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadFile(f"this is not a table ({error}). Is a quote left open?", line) from None


def _sample_rows(sample: list[str], delimiter: str) -> list[Row]:
    rows = []
    with contextlib.suppress(BadFile):
        for row in _rows(sample, delimiter):
            if _filled(row[1]):
                rows.append(row)
    return rows


def _by_header(parsed: dict[str, list[Row]], column: str) -> str | None:
    """The delimiter under which the column's name is a cell, soonest and among the most cells."""
    headers = {delimiter: row for delimiter, rows in parsed.items() if (row := _header(rows, column))}
    if not headers:
        return None
    first = min(line for line, _ in headers.values())
    # A title above the header may itself be the column's name.
    near = {delimiter: row for delimiter, row in headers.items() if row[0] == first or _filled(row[1]) > 1}
    best = max(
        near,
        key=lambda delimiter: (len(near[delimiter][1]) > 1, -near[delimiter][0], len(near[delimiter][1])),
    )
    return best if len(near[best][1]) > 1 else _ZERO


def _by_shape(parsed: dict[str, list[Row]], must_be_clear: bool) -> str:
    """The delimiter that splits the most rows."""
    split = {delimiter: sum(len(cells) > 1 for _, cells in rows) for delimiter, rows in parsed.items()}
    best, second = sorted(split, key=lambda delimiter: -split[delimiter])[:2]
    if must_be_clear and split[best] * 2 <= len(parsed[best]):
        return _ZERO
    if must_be_clear and split[best] == split[second] and best != "\t":
        raise BadFile(
            f"both '{best}' and '{second}' could part the cells. Add a first line such as sep={best}", 1
        )
    return best


def _header(rows: list[Row], column: str) -> Row | None:
    wanted = _name(column).casefold()
    naming = [
        index for index, (_, cells) in enumerate(rows) if wanted in (_name(c).casefold() for c in cells)
    ]
    if not naming:
        return None
    first = naming[0]
    is_title = _filled(rows[first][1]) == 1 and _name(rows[first][1][0]) and first + 1 in naming
    return rows[first + 1] if is_title and _filled(rows[first + 1][1]) > 1 else rows[first]


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.strip(WHITE_SPACE).split()))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip(WHITE_SPACE)) for cell in cells)


def column_cells(
    rows: Iterator[Row], column: str | None, header: bool, notes: list[str], ragged: bool = False
) -> Iterator[tuple[int, str]]:
    """Unless `ragged`, a row wider than the header is an error: a stray delimiter has shifted its cells."""
    sample = list(itertools.islice((row for row in rows if _filled(row[1])), HEADER_WITHIN))
    if not sample:
        return
    width = None
    if column is None:
        raise BadFile(f"a table needs `column`. {_columns(sample)}", key="column")
    if not header:
        index = _numbered(sample, column)
    elif found := _header(sample, column):
        index, width = _named(found, column), None if ragged else len(found[1])
        if above := sample.index(found):
            notes.append(f"has its header on line {found[0]}, below {plural(above, 'line')} passed over")
        sample = sample[above + 1 :]
    else:
        hint = " To pick a column by number, add `header: false`." if column.isdecimal() else ""
        raise BadFile(f"there is no column {quote(column)}. {_columns(sample)}{hint}", key="column")
    for line, cells in itertools.chain(sample, rows):
        if width and len(cells) > width and _filled(cells[width:]):
            message = f"this row has {len(cells)} cells, but the header has {width}"
            raise BadFile(f"{message}. Put quotes around cells that hold the delimiter", line)
        if index < len(cells):
            if isinstance(cells[index], Unusable):
                raise BadFile(cells[index], line)
            yield line, cells[index]


def _numbered(sample: list[Row], column: str) -> int:
    width = max(len(cells) for _, cells in sample)
    if not re.fullmatch(r"[0-9]{1,9}", column) or not 1 <= int(column) <= width:
        message = f"with `header: false`, `column` is a number from 1 to {width}, not {quote(column)}."
        raise BadFile(f"{message} {_columns(sample)}", key="column")
    return int(column) - 1


def _named(header: Row, column: str) -> int:
    line, cells = header
    exact = [index for index, cell in enumerate(cells) if _name(cell) == _name(column)]
    found = exact or [i for i, cell in enumerate(cells) if _name(cell).casefold() == _name(column).casefold()]
    if len(found) > 1:
        message = f"columns {found[0] + 1} and {found[1] + 1} are both named {quote(column)}. Rename one"
        raise BadFile(message, line, "column")
    return found[0]


def _columns(sample: list[Row]) -> str:
    line, cells = max(sample, key=lambda row: _filled(row[1]))
    names = [quote(_name(cell)) for cell in cells if _name(cell)]
    return f"Line {line} has the columns {', '.join(names[:40])}{', ...' if names[40:] else ''}."
