"""The rows of an .xlsx sheet."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import openpyxl

from psilab import machine
from psilab.errors import quote, suggest
from psilab.sets.tables import Row, Unusable
from psilab.sets.text import BadFile
from psilab.study.quantities import show_bytes

_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, OSError, IndexError)
_SPREADSHEET_DIGITS = 15


def sheet_rows(stream: io.BufferedIOBase, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    limit = machine.memory_bytes() // 4
    data = io.BytesIO(_read_up_to(stream, limit))
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(data).infolist()) > limit:
            raise BadFile(
                f"it unpacks to more than the limit of {show_bytes(limit)}. Save the column as .csv"
            )
        # openpyxl warns of styles and extensions that it drops, which hold no items.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
        page: Any = book[_choose([page.title for page in book.worksheets], sheet, notes)]
        page.reset_dimensions()
        for line, cells in enumerate(page.iter_rows(), 1):
            yield line, [_text(cell) for cell in cells]
    except _DAMAGE as error:
        raise BadFile(f"this is not an .xlsx workbook ({error}). Save it as .xlsx or .csv") from None


def _read_up_to(stream: io.BufferedIOBase, limit: int) -> bytes:
    data = bytearray()
    while len(data) < limit and (block := stream.read(1 << 20)):
        data += block
    return bytes(data)


def _choose(names: list[str], sheet: str | None, notes: list[str]) -> str:
    if sheet is None:
        if len(names) > 1:
            notes.append(f"has {len(names)} sheets, of which the first, {quote(names[0])}, was read")
        return names[0]
    for name in names:
        if name.strip().casefold() == sheet.strip().casefold():
            return name
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise BadFile(f"there is no sheet {quote(sheet)}. {suggest(sheet, names)}", key="sheet")


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unusable(f"the cell holds the error {value}. Mend or clear it")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if abs(value) >= 10**_SPREADSHEET_DIGITS:
        return Unusable(
            f"{value} is stored as a number, which keeps only 15 digits. Store the column as text"
        )
    digits = format(Decimal(f"{value:.{_SPREADSHEET_DIGITS}g}"), "f")
    # The format 00000 is how spreadsheets keep the leading zeros of codes.
    return digits.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format or "") else digits
