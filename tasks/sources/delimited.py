"""Reading a table from delimited text."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import polars as pl
from bs4.dammit import UnicodeDammit

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_CELL_CHARACTERS, MAX_ROWS
from stillhere.tasks.sources.header import Columns, Header, fold

SEPARATORS = ",;\t|"
RAGGED = "the row does not have the header's number of cells"
# Enough text to hold the header.
HEAD = 1 << 20
_BATCH_ROWS = 50_000

csv.field_size_limit(MAX_CELL_CHARACTERS)


def encoding_of(data: bytes) -> str | None:
    """What a byte-order mark says, or else the first of these that fits every byte."""
    # The library logs a warning about an empty text.
    return UnicodeDammit(data.ljust(4), user_encodings=["utf-8", "windows-1252"]).original_encoding


def layout(head: str, columns: Columns) -> tuple[str, Header]:
    """The separator under which the start of a file shows the best header, and that header."""
    if "\0" in head:
        raise DataError(f"{columns.file} is not CSV, xlsx or Parquet; save it as CSV in UTF-8.")
    lines = list(io.StringIO(head.removeprefix("\ufeff").rstrip(), newline=None))
    headers = {
        separator: columns.header(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        for separator in [each for each in SEPARATORS if each in head] or [","]
    }
    return max(headers.items(), key=lambda pair: (columns.fit(pair[1]), len(pair[1].cells)))


def read_delimited(path: Path, columns: Columns) -> pl.DataFrame:
    """The columns that the file has, with row and problem, for each row that is not empty."""
    with path.open(encoding=encoding_of(path.read_bytes())) as text:
        separator, header = layout(text.read(HEAD), columns)
        places = columns.check(header)
        text.seek(0)
        lines = chain([text.readline().removeprefix("\ufeff")], text)
        # A title may use quotes freely. In the table, one left open would swallow other rows.
        reader = partial(csv.reader, lines, delimiter=separator, skipinitialspace=True)
        next(islice(reader(), header.row - 1, None))
        rows = _rows(reader(strict=True), header, list(places.values()), path.name)
        schema = pl.Schema(
            {"row": pl.Int64, "problem": pl.String} | dict.fromkeys(places, pl.String)
        )
        batches = [schema.to_frame()]
        while batch := list(islice(rows, _BATCH_ROWS)):
            batches.append(pl.DataFrame(batch, schema, orient="row"))
    return pl.concat(batches)


def _rows(
    reader: Iterator[list[str]], header: Header, places: Sequence[int], file: str
) -> Iterator[tuple[object, ...]]:
    # A separator at the end of the header, or of a row, makes no column.
    width = max(place for place, cell in enumerate(header.cells, 1) if fold(cell))
    full, last, number = len(header.cells), header.cells[-1], header.row
    pick = itemgetter(-2, -1, *places)
    try:
        for number, cells in enumerate(reader, header.row + 1):
            if number > MAX_ROWS:
                raise DataError(f"{file} has over {MAX_ROWS:,} rows; split it into several files.")
            # Files that were pasted together repeat their header.
            if not any(map(str.strip, cells)) or (cells[-1] == last and _same(cells, header)):
                continue
            if len(cells) < width or (len(cells) > full and any(map(str.strip, cells[full:]))):
                yield pick([*cells, *[""] * width, number, RAGGED])
            else:
                yield pick([*cells, number, None])
    except csv.Error:
        raise DataError(
            f"{file}, row {number + 1}: a quoted cell does not close, or a cell has over "
            f"{MAX_CELL_CHARACTERS:,} characters; mend the row, or export the file again."
        ) from None


def _same(cells: Sequence[str], header: Header) -> bool:
    return list(map(fold, cells)) == list(map(fold, header.cells))
