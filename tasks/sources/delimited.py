"""Reading a table from delimited text, of any size.

The text is copied as plain UTF-8, from which DuckDB parses the rows. A file needs no copy if the
copy would be the same, or if it is still as a known program wrote it.
"""

import csv
import glob
import io
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import chardet
import duckdb
import polars as pl
from duckdb import SQLExpression

from stillhere import sql
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_CELL_CHARACTERS, MAX_MISFIT_ROWS, MAX_RAGGED_ROWS
from stillhere.tasks.sources.header import Cells, Columns, Header, fold
from stillhere.tasks.sources.unpacking import Room, opened, write

SEPARATORS = ",;\t|"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Characters that are copied at a time. The first block holds the header.
_BLOCK = 1 << 20
# A smaller file cannot have too many rows that do not fit.
_LARGE_BYTES = 2 * MAX_MISFIT_ROWS
# The rule under the header in psql's and mysql's tables, and psql's last line.
_DECORATION = r"[-+]{3,}|\(\d+ \w+\)"
_PADDED: dict[str, Any] = {"null_padding": True, "strict_mode": False}

csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class _Parse:
    """One way to parse the copy, and the rows that do not fit it, counted from the header."""

    options: dict[str, Any]
    broken: list[int]
    ragged: list[int]
    needs_padding: bool
    is_hopeless: bool = False


def read_delimited(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns, scratch: Path, room: Room
) -> Cells:
    may_be_as_written = columns.mark and path.name.lower().endswith(".tsv.gz")
    text = room.unpacked(path, scratch) if may_be_as_written else path
    separator, header, top, body = _split(text, columns, room)
    if may_be_as_written and header.row == 1 and columns.mark in header.cells:
        return _as_written(connection, text, header)
    if text.stat().st_size > _LARGE_BYTES and _first_line(text) == top:
        options = _options(text, len(header.cells), separator, '"')
        options.update(header=True)
        if _is_sound(connection, text, options, chain([top], body)):
            return Cells(header, connection.read_csv(**options))
        *_, body = _split(text, columns, room)
    copy = write(scratch / "rows.csv", body)

    parse = partial(_parse, connection, header, separator)
    parses = [parse(copy, '"')]
    if parses[0].broken or parses[0].ragged or parses[0].is_hopeless:
        # MySQL's files escape with a backslash, and neither its client nor psql quotes a cell.
        unescaped = write(scratch / "unescaped.csv", map(str.encode, _unescape(copy, separator)))
        parses.append(parse(unescaped, '"'))
        quotes_its_cells = _first_line(copy).lstrip().startswith(b'"')
        if separator in "\t|" and not quotes_its_cells:
            parses.append(parse(unescaped, ""))
    best = min(parses, key=lambda each: (each.is_hopeless, bool(each.broken), len(each.ragged)))
    if best.broken:
        raise DataError(
            f"{path.name}, row {header.row + parses[0].broken[0]}: a quoted cell does not close, "
            f"or the row has over {MAX_CELL_CHARACTERS:,} characters; mend it, or export the file "
            "again."
        )
    if best.is_hopeless or len(best.ragged) > MAX_RAGGED_ROWS:
        raise DataError(
            f"{path.name} has over {MAX_RAGGED_ROWS:,} rows that are empty or do not have the "
            "header's number of cells; export it again."
        )
    padded: dict[str, Any] = _PADDED | {"parallel": False} if best.needs_padding else {}
    rows = connection.read_csv(**best.options, **padded)
    return Cells(header, rows, [header.row + line for line in best.ragged])


def _split(path: Path, columns: Columns, room: Room) -> tuple[str, Header, bytes, Iterator[bytes]]:
    """The separator, the header, the text down to its end, and the rest as the copy has it."""
    blocks = _whole_lines(decode(path, room), columns.file)
    start = next(blocks, "")
    separator, header, first_rows = _layout(start, columns)
    columns.check(header)
    body = _blank_out(chain([first_rows], blocks), header)
    return separator, header, start.removesuffix(first_rows).encode(), map(str.encode, body)


def _first_line(path: Path) -> bytes:
    """Blank lines are passed over."""
    with path.open("rb") as file:
        return next(filter(bytes.strip, iter(partial(file.readline, _BLOCK), b"")), b"")


def _is_sound(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    options: dict[str, Any],
    blocks: Iterable[bytes],
) -> bool:
    """Whether a file holds just these bytes, and all its rows fit. Each test takes a core."""
    with connection.cursor() as cursor, ThreadPoolExecutor(1) as side, path.open("rb") as file:
        fits = side.submit(_all_rows_fit, cursor, options)
        try:
            is_same = all(file.read(len(block)) == block for block in blocks) and not file.read(1)
            return is_same and fits.result()
        finally:
            cursor.interrupt()


def _all_rows_fit(connection: duckdb.DuckDBPyConnection, options: dict[str, Any]) -> bool:
    with suppress(duckdb.InvalidInputException):
        connection.read_csv(**options).count("*").fetchall()
        return True
    return False


def _as_written(connection: duckdb.DuckDBPyConnection, path: Path, header: Header) -> Cells:
    """Read in one pass, which nearly halves the time. The format has no quoting."""
    width = len(header.cells)
    # No cell is read as null, so a null is a cell that the row lacks.
    options = _options(path, width + 1, "\t", "") | _PADDED
    options.update(header=True, na_values="\0")
    is_ragged = SQLExpression(f"#{width} IS NULL OR #{width + 1} IS NOT NULL")
    return Cells(header, connection.read_csv(**options), is_ragged=is_ragged)


def decode(path: Path, room: Room | None = None) -> Iterator[str]:
    """A file's text in blocks that end with a line, unless it is long. Lines end in line feeds."""
    sample = b""
    for block in (room or Room.of(path)).blocks(path):
        # Plain ASCII says nothing about the encoding.
        if not sample and not block.isascii():
            sample = block
    found = chardet.detect(sample, max_bytes=_BLOCK, include_encodings=ENCODINGS)
    # It names none for text that is padded with NULs, as SQL Server's bcp writes it.
    with opened(path, "rt", encoding=found["encoding"] or "utf-8", errors="replace") as text:
        # Files that were pasted together bring their byte-order marks along.
        yield from (block.replace("\ufeff", "") for block in _blocks(text))


def _whole_lines(blocks: Iterable[str], file: str) -> Iterator[str]:
    """The same text, in blocks that never end within a line."""
    begun, lines = "", 0
    for block in blocks:
        if len(begun) + len(block.partition("\n")[0]) > MAX_CELL_CHARACTERS:
            raise DataError(
                f"{file}, line {lines + 1}: it has over {MAX_CELL_CHARACTERS:,} characters; "
                "remove it, or export the file again."
            )
        if len(block) > _BLOCK and not block.endswith("\n"):
            ended, end, rest = (begun + block).rpartition("\n")
            block, begun = ended + end, rest
        else:
            block, begun = begun + block, ""
        lines += block.count("\n")
        if block:
            yield block
    if begun:
        yield begun


def _blocks(text: IO[str]) -> Iterator[str]:
    return iter(lambda: text.read(_BLOCK) + text.readline(_BLOCK), "")


def _layout(start: str, columns: Columns) -> tuple[str, Header, str]:
    """The separator under which a file's start shows the best header, that header, and the rest."""
    # Binary formats have a NUL among their first bytes. Further on, one is only a cell's padding.
    if "\0" in start[:16]:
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


def _blank_out(blocks: Iterable[str], header: Header) -> Iterator[str]:
    """Leave one space on each line that is empty, a decoration or a repeat of the header.

    DuckDB would skip an empty line, and so number the rows below it wrongly.
    """
    titles = r"\W*".join(map(re.escape, re.findall(r"\w+", " ".join(header.cells))))
    no_row = re.compile(rf'\n(?:"?{titles}[^\w\n]*|{_DECORATION})?(?=\n)', re.IGNORECASE)
    return (no_row.sub("\n ", "\n" + block.replace("\0", ""))[1:] for block in blocks)


def _unescape(copy: Path, separator: str) -> Iterator[str]:
    """An escaped separator or line end can only be in free text, so a space serves for it."""
    # An escaped backslash is set aside first, as it escapes nothing.
    changes = {"\\\\": "\0", '\\"': '""', "\\" + separator: " ", "\\\n": " ", "\0": "\\"}
    with copy.open(encoding="utf-8", newline="") as text:
        for block in _blocks(text):
            for old, new in changes.items():
                block = block.replace(old, new)
            yield block


def _options(path: Path, width: int, separator: str, quote: str) -> dict[str, Any]:
    return {
        "path_or_buffer": glob.escape(str(path)),
        "columns": {f"cell{place}": "VARCHAR" for place in range(width)},
        "sep": separator,
        "quotechar": quote,
        "escapechar": quote,
        "auto_detect": False,
        "header": False,
        "max_line_size": MAX_CELL_CHARACTERS,
        "hive_partitioning": False,
    }


def _parse(
    connection: duckdb.DuckDBPyConnection, header: Header, separator: str, copy: Path, quote: str
) -> _Parse:
    options = _options(copy, len(header.cells), separator, quote)
    if copy.stat().st_size > _LARGE_BYTES:
        if _all_rows_fit(connection, options):
            return _Parse(options, [], [], needs_padding=False)
        if _has_too_many_misfits(connection, len(header.cells), separator, copy, quote):
            return _Parse(options, [], [], needs_padding=True, is_hopeless=True)
    # DuckDB keeps the text of the rows that it rejects until the cursor closes.
    with connection.cursor() as cursor:
        cursor.read_csv(**options, store_rejects=True).count("*").fetchall()
        misfits = cursor.sql(sql.read("sources/misfit_rows")).pl()
    # A separator at the end of the header makes no column.
    named = max((place for place, cell in enumerate(header.cells, 1) if fold(cell)), default=0)
    fits = pl.col("is_empty") | pl.col("cells").is_between(named, len(header.cells))
    broken, ragged = misfits.filter("is_broken"), misfits.remove(fits)
    return _Parse(options, broken["line"].to_list(), ragged["line"].to_list(), misfits.height > 0)


def _has_too_many_misfits(
    connection: duckdb.DuckDBPyConnection, width: int, separator: str, copy: Path, quote: str
) -> bool:
    """Found in little memory. No cell is read as null, so a null is a cell that the row lacks."""
    options = _options(copy, width + 1, separator, quote) | _PADDED
    with suppress(duckdb.InvalidInputException):
        rows = connection.read_csv(**options, na_values="\0", parallel=False)
        misfits = rows.filter(f"#{width} IS NULL OR #{width + 1} <> ''")
        return len(misfits.limit(MAX_MISFIT_ROWS + 1)) > MAX_MISFIT_ROWS
    return False
