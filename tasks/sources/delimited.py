"""Reading a table from delimited text."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import charset_normalizer
import polars as pl

from stillhere.tasks.errors import DataError
from stillhere.tasks.limits import MAX_CELL_CHARACTERS, MAX_ROWS
from stillhere.tasks.sources.header import Columns, Header, fold

SEPARATORS = ",;\t|"
RAGGED = "the row does not have the header's number of cells"
# Enough text to hold the header.
HEAD = 1 << 20
_BATCH_ROWS = 50_000

csv.field_size_limit(MAX_CELL_CHARACTERS)


def encoding_of(data: bytes, file: str) -> str:
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        raise DataError(f"{file} is not text that can be read; save it as CSV in UTF-8.")
    return match.encoding


def layout(head: str, columns: Columns) -> tuple[str, Header]:
    """The separator under which the start of a file shows the best header, and that header."""
    # A title may hold a stray quote, so each line is split by itself.
    lines = list(io.StringIO(head.removeprefix("\ufeff").rstrip(), newline=None))
    headers = {
        separator: columns.header(_cells(line, separator) for line in lines)
        for separator in SEPARATORS
    }
    return max(headers.items(), key=lambda pair: (columns.fit(pair[1]), len(pair[1].cells)))


def read_delimited(path: Path, columns: Columns) -> pl.DataFrame:
    """The columns that the file has, with row and problem, for each row that is not empty."""
    encoding = encoding_of(path.read_bytes(), path.name)
    with path.open(encoding=encoding) as text:
        separator, header = layout(text.read(HEAD), columns)
        places = columns.check(header)
        text.seek(0)
        lines = islice(text, header.row, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows = _rows(reader, header, list(places.values()), path.name)
        schema = pl.Schema(
            {"row": pl.Int64, "problem": pl.String} | dict.fromkeys(places, pl.String)
        )
        batches = [schema.to_frame()]
        while batch := list(islice(rows, _BATCH_ROWS)):
            batches.append(pl.DataFrame(batch, schema, orient="row"))
    return pl.concat(batches)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])
    return []


def _rows(
    reader: Iterator[list[str]], header: Header, places: Sequence[int], file: str
) -> Iterator[list[object]]:
    # A separator at the end of the header, or of a row, makes no column.
    width = max(place for place, cell in enumerate(header.cells, 1) if fold(cell))
    full, number = len(header.cells), header.row
    try:
        for number, cells in enumerate(reader, header.row + 1):
            if number > MAX_ROWS:
                raise DataError(f"{file} has over {MAX_ROWS:,} rows; split it into several files.")
            if not any(map(str.strip, cells)):
                continue
            if len(cells) < width or any(map(str.strip, cells[full:])):
                yield [number, RAGGED, *(None for _ in places)]
            else:
                yield [number, None, *(cells[place] for place in places)]
    except csv.Error:
        raise DataError(
            f"{file}, row {number + 1}: a quoted cell does not close, or a cell has over "
            f"{MAX_CELL_CHARACTERS:,} characters; mend the row, or export the file again."
        ) from None
