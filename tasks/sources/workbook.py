"""Reading a table from an Excel workbook."""

import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from stillhere.tasks.errors import DataError
from stillhere.tasks.limits import MAX_FILE_BYTES, MAX_HEADER_ROW
from stillhere.tasks.sources.header import Columns


def read_workbook(path: Path, columns: Columns) -> pl.DataFrame:
    """The columns that the workbook has, with row, from the one sheet that holds the table."""
    try:
        _refuse_if_too_large(path)
        book = fastexcel.read_excel(path)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise DataError(
            f"{path.name} is damaged, has a password or is not an xlsx workbook; "
            "save it again as xlsx or CSV."
        ) from None
    headers = [columns.header(sheet.head(MAX_HEADER_ROW).fill_null("").rows()) for sheet in sheets]
    fits = [columns.fit(header) for header in headers]
    best = fits.index(max(fits))
    header = headers[best]
    places = columns.check(header)
    if fits.count(fits[best]) > 1:
        raise DataError(
            f"{path.name} has the same columns on several sheets; save each as a file of its own."
        )
    return (
        sheets[best]
        .with_row_index("row", offset=1)
        .slice(header.row)
        .filter(pl.any_horizontal(pl.exclude("row").str.strip_chars() != ""))
        .select("row", **{name: pl.nth(place + 1) for name, place in places.items()})
    )


def _refuse_if_too_large(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise DataError(
                f"{path.name} unpacks to over {MAX_FILE_BYTES:,} bytes; save it as CSV."
            )
