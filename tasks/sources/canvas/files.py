"""The files that Canvas's client downloads: snapshots and increments, in any of its formats."""

import glob
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from duckdb import (
    CaseExpression,
    ColumnExpression,
    ConstantExpression,
    SQLExpression,
    StarExpression,
)

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_CELL_CHARACTERS
from stillhere.tasks.sources.canvas.tables import TABLES
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.tabular import (
    JSON_SUFFIXES,
    RAGGED,
    SUFFIXES,
    find_files,
    has_suffix,
    reading,
    scan_table,
    wanted_of,
)

# Such as courses, canvas__courses or courses_2024-03-01.csv.gz, but not courses_users.
_NAME = re.compile(
    rf"(?:canvas(?:_logs)?[._]+)?({'|'.join(TABLES)})(?:$|\.|[_-](?:\d|part|snap|inc))"
)
# From this size, rows are not numbered, so that every core can share the work.
_LARGE_BYTES = 32_000_000
_HEADER_CHARACTERS = 100_000


def find(folder: Path) -> dict[str, dict[str, Path]]:
    """Each table's files by name. A file belongs to the table that it or its folder names."""
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}; correct the source's path.")
    tables: dict[str, dict[str, Path]] = {}
    for path in find_files(folder / "**" / "*"):
        name = path.relative_to(folder)
        found = next(filter(None, (_NAME.match(part.lower()) for part in name.parts[::-1])), None)
        if found and has_suffix(path, SUFFIXES + JSON_SUFFIXES):
            tables.setdefault(found[1], {})[name.as_posix()] = path
    return tables


@contextmanager
def scan(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns
) -> Iterator[duckdb.DuckDBPyRelation]:
    """As `scan_table`, which reads whatever is not just as the client wrote it."""
    with reading(path):
        numbered_by = "id" if path.stat().st_size > _LARGE_BYTES else None
        if has_suffix(path, JSON_SUFFIXES):
            yield wanted_of(_json_lines(connection, path, columns), columns, numbered_by)
        elif titles := _clients_header(path):
            marked = replace(columns, optional=[*columns.optional, "is_ragged"])
            rows = wanted_of(_tsv(connection, path, titles), marked, numbered_by)
            problem = CaseExpression(ColumnExpression("is_ragged"), ConstantExpression(RAGGED))
            yield rows.select(
                *columns.names, (ColumnExpression("row") + 1).alias("row"), problem.alias("problem")
            )
        else:
            with scan_table(connection, path, columns, numbered_by) as rows:
                yield rows


def _clients_header(path: Path) -> list[str]:
    """The columns of a TSV file that is still in the client's gzip, and so in its exact format."""
    if not path.name.lower().endswith(".tsv.gz"):
        return []
    with gzip.open(path, "rt", encoding="utf-8", errors="replace") as text:
        titles = text.readline(_HEADER_CHARACTERS).rstrip("\n").split("\t")
    return titles if "key.id" in titles and len(set(titles)) == len(titles) else []


def _tsv(
    connection: duckdb.DuckDBPyConnection, path: Path, titles: list[str]
) -> duckdb.DuckDBPyRelation:
    """Read in one pass and with no copy, which halves the time. The format has no quoting."""
    # No cell is read as null, so a null is a cell that the row lacks.
    options: dict[str, Any] = {"null_padding": True, "strict_mode": False, "na_values": "\0"}
    rows = connection.read_csv(
        glob.escape(str(path)),
        columns=dict.fromkeys([*titles, "one too many"], "VARCHAR"),
        sep="\t",
        quotechar="",
        header=True,
        auto_detect=False,
        max_line_size=MAX_CELL_CHARACTERS,
        hive_partitioning=False,
        **options,
    )
    last, beyond = (SQLExpression(f"#{len(titles) + more}") for more in (0, 1))
    return rows.select(StarExpression(), (last.isnull() | beyond.isnotnull()).alias("is_ragged"))


def _json_lines(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns
) -> duckdb.DuckDBPyRelation:
    # A line leaves its nulls out, so the columns cannot be learnt from a sample.
    parts = defaultdict[str, dict[str, Any]](dict)
    for name in columns.names:
        part, _, field = columns.spellings[name][0].partition(".")
        parts[part][field] = duckdb.dtype("VARCHAR")
    types = {part: str(duckdb.struct_type(fields)) for part, fields in parts.items()}
    lines = connection.read_json(glob.escape(str(path)), columns=types, format="newline_delimited")
    if lines.limit(1).filter("key IS NULL").fetchall():
        raise DataError(f"{columns.file} has lines with no key; give it as the client wrote it.")
    return lines
