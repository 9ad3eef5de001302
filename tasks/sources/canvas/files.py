"""The files that Canvas's client downloads: snapshots and increments, in any of its formats."""

import glob
import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.sources.canvas.tables import TABLES
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.tabular import (
    JSON_SUFFIXES,
    LARGE_BYTES,
    SUFFIXES,
    find_files,
    has_suffix,
    reading,
    scan_table,
    wanted_of,
)
from stillhere.tasks.sources.unpacking import Room

_SMALL_BYTES = 300
# Such as courses, canvas__courses or courses_2024-03-01.csv.gz, but not courses_users.
_NAME = re.compile(
    rf"(?:canvas(?:_logs)?[._]+)?({'|'.join(TABLES)})(?:$|\.|[_-](?:\d|part|snap|inc))"
)


def find(folder: Path) -> dict[str, dict[str, Path]]:
    """Each table's files by name. A file belongs to the table that it or its folder names."""
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}; correct the source's path.")
    tables: dict[str, dict[str, Path]] = {}
    for path in find_files(folder / "**" / "*"):
        name = path.relative_to(folder)
        found = next(filter(None, (_NAME.match(part.lower()) for part in name.parts[::-1])), None)
        if found and has_suffix(path, SUFFIXES + JSON_SUFFIXES):
            own = tables.setdefault(found[1], {})
            if not _is_empty(path):
                own[name.as_posix()] = path
    return tables


def _is_empty(path: Path) -> bool:
    """A table with no changes may give such an increment. An empty gzip file still has a header."""
    size = path.stat().st_size
    if path.suffix.lower() != ".gz":
        return size == 0 and path.suffix.lower() != ".parquet"
    with suppress(OSError, EOFError, zlib.error):
        return 0 < size < _SMALL_BYTES and not gzip.decompress(path.read_bytes())
    return False


@contextmanager
def scan(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns
) -> Iterator[duckdb.DuckDBPyRelation]:
    """As `scan_table`, and JSON Lines too."""
    with reading(path):
        numbered_by = "id" if path.stat().st_size > LARGE_BYTES else None
        if has_suffix(path, JSON_SUFFIXES):
            with scratch_folder() as scratch:
                lines = Room.of(path).unpacked(path, Path(scratch))
                yield wanted_of(_json_lines(connection, lines, columns), columns, numbered_by)
        else:
            with scan_table(connection, path, columns, numbered_by) as rows:
                yield rows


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
