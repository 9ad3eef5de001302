"""Reading a table from delimited text, of any size.

The text is copied as plain UTF-8, from which DuckDB parses the rows.
"""

import csv
import glob
import gzip
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

import chardet
import duckdb
import polars as pl

from stillhere import sql
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_CELL_CHARACTERS
from stillhere.tasks.sources.header import Cells, Columns, Header, fold

SEPARATORS = ",;\t|"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Characters that are copied at a time. The first block holds the header.
_BLOCK = 1 << 20

csv.field_size_limit(MAX_CELL_CHARACTERS)


def read_delimited(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns, scratch: Path
) -> Cells:
    copy = scratch / "rows.csv"
    blocks = _decode(path)
    separator, header, first_rows = _layout(next(blocks, ""), columns)
    columns.check(header)
    # DuckDB would skip an empty line, and so number the rows below wrongly. Files that were pasted
    # together repeat their header, which is no row either.
    titles = r"\W*".join(map(re.escape, re.findall(r"\w+", " ".join(header.cells))))
    no_row = re.compile(rf'\n(?:"?{titles}[^\w\n]*)?(?=\n)', re.IGNORECASE)
    with copy.open("w", encoding="utf-8", newline="") as file:
        for block in chain([first_rows], blocks):
            file.write(no_row.sub("\n ", "\n" + block)[1:])
    options: dict[str, Any] = {
        "path_or_buffer": glob.escape(str(copy)),
        "columns": {f"cell{place}": "VARCHAR" for place in range(len(header.cells))},
        "sep": separator,
        "quotechar": '"',
        "escapechar": '"',
        "auto_detect": False,
        "header": False,
        "max_line_size": MAX_CELL_CHARACTERS,
        "hive_partitioning": False,
    }
    # A strict pass finds the rows that do not fit. Their text goes when the cursor closes.
    with connection.cursor() as cursor:
        cursor.read_csv(**options, store_rejects=True).count("*").fetchall()
        faults = cursor.sql(sql.read("sources/misfit_rows")).pl()
    for line in faults.filter("is_broken")["line"].head(1):
        raise DataError(
            f"{path.name}, row {header.row + line}: a quoted cell does not close, or the row has "
            f"over {MAX_CELL_CHARACTERS:,} characters; mend it, or export the file again."
        )
    # A separator at the end of the header makes no column.
    width = max((place for place, cell in enumerate(header.cells, 1) if fold(cell)), default=0)
    ragged = faults.filter(
        ~pl.col("is_empty"), ~pl.col("cells").is_between(width, len(header.cells))
    )
    lenient: dict[str, Any] = {"null_padding": True, "strict_mode": False, "parallel": False}
    rows = connection.read_csv(**options, **(lenient if faults.height else {}))
    return Cells(header, rows, (ragged["line"] + header.row).to_list())


def _decode(path: Path) -> Iterator[str]:
    """A file's text in blocks of whole lines, each line ending in a line feed."""
    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opened(path, "rb") as file:
        # Plain ASCII says nothing about the encoding.
        sample = next(filterfalse(bytes.isascii, iter(partial(file.read, _BLOCK), b"")), b"")
    encoding = chardet.detect(sample, max_bytes=_BLOCK, include_encodings=ENCODINGS)["encoding"]
    with opened(path, "rt", encoding=encoding or "utf-8", errors="replace") as text:
        while block := text.read(_BLOCK) + text.readline(_BLOCK):
            # Files that were pasted together bring their byte-order marks along.
            yield block.replace("\ufeff", "")


def _layout(start: str, columns: Columns) -> tuple[str, Header, str]:
    """The separator under which a file's start shows the best header, that header, and the rest."""
    if "\0" in start:
        raise DataError(f"{columns.file} is not CSV, xlsx or Parquet; save it as CSV in UTF-8.")

    def split(text: io.StringIO, separator: str) -> Iterator[list[str]]:
        return csv.reader(text, delimiter=separator, skipinitialspace=True)

    headers = {
        separator: columns.header(split(io.StringIO(start.rstrip()), separator))
        for separator in [each for each in SEPARATORS if each in start] or [","]
    }
    best = max(headers, key=lambda each: (columns.fit(headers[each]), len(headers[each].cells)))
    text = io.StringIO(start)
    list(islice(split(text, best), headers[best].row))
    return best, headers[best], text.read()
