"""Reading a table from an Excel workbook."""

import re
import zipfile
import zlib
from functools import reduce
from pathlib import Path
from string import ascii_uppercase

import duckdb
import fastexcel

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_FILE_BYTES, MAX_HEADER_ROW, MAX_SHEET_CELLS
from stillhere.tasks.sources.header import Cells, Columns

# The rows, and the cells past column Z, that hold something.
_ROW = re.compile(rb'row r="(\d{1,10})"[^<>/]*>')
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d+"[^<>/]*>')


def read_workbook(connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns) -> Cells:
    """The one sheet that holds the table."""
    try:
        _refuse_if_too_large(path)
        book = fastexcel.read_excel(path)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except (zipfile.BadZipFile, zlib.error, fastexcel.FastExcelError):
        raise DataError(
            f"{path.name} is damaged, has a password or is not an xlsx workbook; "
            "save it again as xlsx or CSV."
        ) from None
    headers = [columns.header(sheet.head(MAX_HEADER_ROW).fill_null("").rows()) for sheet in sheets]
    fits = [columns.fit(header) for header in headers]
    best = fits.index(max(fits))
    header = headers[best]
    columns.check(header)
    if fits.count(fits[best]) > 1:
        raise DataError(
            f"{path.name} has the same columns on several sheets; save each as a file of its own."
        )
    return Cells(header, connection.from_arrow(sheets[best].slice(header.row).to_arrow()))


def _refuse_if_too_large(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise DataError(
                f"{path.name} unpacks to over {MAX_FILE_BYTES:,} bytes; save it as CSV."
            )
        sheets = [member for member in members if "worksheets/" in member.filename]
        if sum(_cells_spanned(archive.read(sheet)) for sheet in sheets) > MAX_SHEET_CELLS:
            raise DataError(
                f"{path.name} spans over {MAX_SHEET_CELLS:,} cells; delete any stray cell far "
                "from the table, or save it as CSV."
            )


def _cells_spanned(sheet: bytes) -> int:
    """One stray cell in a far corner costs the reader as much memory as a full sheet."""
    rows = max((int(row[1]) for row in _ROW.finditer(sheet)), default=0)
    width = len(ascii_uppercase)
    for letters in {cell[1] for cell in _FAR_CELL.finditer(sheet)}:
        width = max(width, reduce(lambda left, letter: 26 * left + letter - ord("@"), letters, 0))
    return rows * width
