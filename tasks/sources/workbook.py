"""Reading a table from an Excel workbook."""

import zipfile
import zlib
from array import array
from dataclasses import replace
from functools import lru_cache, reduce
from pathlib import Path
from string import digits
from typing import IO
from xml.parsers import expat

import duckdb
import fastexcel

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import (
    MAX_COLUMNS,
    MAX_EMPTY_CELLS,
    MAX_HEADER_ROW,
    MAX_SHEET_CELLS,
)
from stillhere.tasks.sources.header import Cells, Columns
from stillhere.tasks.sources.unpacking import Room

_LAST_ROW = 1_048_576


def read_workbook(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns, room: Room
) -> Cells:
    """The one sheet that holds the table."""
    try:
        _refuse_if_too_large(path, replace(room, is_read_whole=True))
        book = fastexcel.read_excel(path)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, ValueError, fastexcel.FastExcelError):
        raise DataError(
            f"{path.name} is damaged, has a password or is not an xlsx workbook; "
            "save it again as xlsx or CSV."
        ) from None
    headers = [columns.header(sheet.head(MAX_HEADER_ROW).fill_null("").rows()) for sheet in sheets]
    fits = [columns.fit(header) for header in headers]
    best = fits.index(max(fits))
    header = headers[best]
    columns.check(header)
    # One column alone, such as the ids, may be on any sheet.
    rivals = [fit for fit in fits if fit == fits[best] or fit[0] == fits[best][0] > 1]
    if len(rivals) > 1:
        raise DataError(
            f"{path.name} has the same columns on several sheets; save each as a file of its own."
        )
    if any(map(any, sheets[best].slice(_LAST_ROW - 2, 1).rows())):
        raise DataError(
            f"{path.name} fills a sheet, so its last rows are lost or on another; export it as CSV."
        )
    return Cells(header, connection.from_arrow(sheets[best].slice(header.row).to_arrow()))


def _refuse_if_too_large(path: Path, room: Room) -> None:
    size = _Size(room)
    with zipfile.ZipFile(path) as archive:
        size.add(sum(member.file_size for member in archive.infolist()))
        # The shared strings come first, as the sheets refer to them.
        for name in sorted(archive.namelist(), key=lambda name: "shared" not in name.lower()):
            if name.lower().endswith(".xml"):
                with archive.open(name) as part:
                    size.read(part)
    if size.spanned > MAX_SHEET_CELLS or size.spanned - size.filled > MAX_EMPTY_CELLS:
        raise DataError(
            f"{path.name} spans over {MAX_SHEET_CELLS:,} cells, or over {MAX_EMPTY_CELLS:,} empty "
            "ones; delete any stray cell far from the table, or save it as CSV."
        )


class _Size:
    """What the Excel reader would hold: every cell up to a sheet's last, and a copy of a shared
    string for each cell that has it. It would sooner abort the process than raise an error."""

    def __init__(self, room: Room) -> None:
        self.spanned = self.filled = self._bytes = 0
        self._room = room
        self._string_starts = array("q")

    def add(self, size: int) -> None:
        self._bytes += size
        self._room.check(self._bytes)

    def read(self, part: IO[bytes]) -> None:
        row = column = rows = columns = 0
        is_shared, starts = False, self._string_starts
        parser = expat.ParserCreate()
        parser.buffer_text = True

        def copy(number: str) -> None:
            if number.strip().isdecimal() and (place := int(number)) < len(starts) - 1:
                self._bytes += starts[place + 1] - starts[place]

        def opened(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column, rows, columns, is_shared
            tag = tag.rpartition(":")[2]
            if tag == "c":
                # A cell or a row that gives no place follows the one before.
                letters = (place := attributes.get("r", "")).rstrip(digits)
                column = _column(letters) if letters else column + 1
                row = int(place[len(letters) :] or row)
                is_shared = attributes.get("t") == "s"
            elif tag in ("v", "is") and row:
                rows, columns, self.filled = max(rows, row), max(columns, column), self.filled + 1
                parser.CharacterDataHandler = copy if is_shared else None
            elif tag == "row":
                row, column = int(attributes.get("r", row + 1)), 0
            elif tag == "si":
                starts.append(parser.CurrentByteIndex)

        parser.StartElementHandler, known = opened, len(starts)
        parser.ParseFile(part)
        if len(starts) > known:
            starts.append(part.tell())
        self.spanned += rows * columns
        self.add(0)


@lru_cache(maxsize=MAX_COLUMNS)
def _column(letters: str) -> int:
    return reduce(lambda left, letter: 26 * left + ord(letter) - ord("@"), letters.upper()[:9], 0)
