"""A Moodle site as a folder, with a file or a folder of files for each table."""

import re
import shutil
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.moodle.site import LOG, Reader, Table
from stillhere.tasks.sources.tabular import (
    LARGE_BYTES,
    parquet_layout,
    reading,
    scan_table,
    scan_together,
    table_name,
    tables_in,
)

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# The second is its name in the MDL_PROJ extracts.
LOG_NAMES = (LOG.name, "logstore")
_FILES_AT_ONCE = 100
_LONGEST_HEADER = 1 << 20
# Tools put the schema before a table's name and the time after it, and a browser adds " (1)".
_FILE_NAME = re.compile(
    r"^(?:[a-z_]+\.)*(.*?)(?:[-_ ]+(20\d\d[-_]?\d\d[-_]?\d\d[-_ t.\d]*?))?(?: ?\(\d+\))?$",
    re.DOTALL,
)


class Export:
    def __init__(self, intake: "Intake", folder: Path, prefix: str | None) -> None:
        if not folder.is_dir():
            raise DataError(f"There is no folder {folder}; correct the source's path.")
        self._intake = intake
        self._folder = folder
        self.withheld: set[tuple[str, str]] = set()
        self._entries: dict[str, list[Path]] = {}
        for entry in [*tables_in(folder), *sorted(filter(Path.is_dir, folder.iterdir()))]:
            self._entries.setdefault(_table_and_time(entry)[0], []).append(entry)
        self.prefix, self._log_name = self._find_log(prefix)
        if not self.has("user"):
            raise DataError(f"{folder} has no {self.prefix}user.csv or .parquet; export it too.")

    def has(self, name: str) -> bool:
        return self.prefix + name in self._entries

    def changed(self, name: str) -> bool:
        return self._intake.changed(*self._files(name))

    def read(self, table: Table, reader: Reader) -> set[str]:
        if table.name == LOG.name:
            self._read_log(table, reader)
            return set()
        lacking: set[str] = set()
        for path in self._files(table.name):
            lacking |= self._read_file(path, self._label(path), table, reader)
        return lacking

    def _read_log(self, table: Table, reader: Reader) -> None:
        """Read the new rows. A statement for each day's file would take longer than its rows."""
        offsets = {path: self._first_unread(path) for path in self._files(self._log_name)}
        unread = {path: offset for path, offset in offsets.items() if offset is not None}
        connection = self._intake.db.connection

        def likeness(path: Path) -> object:
            is_small = path.stat().st_size <= LARGE_BYTES
            return (is_small and parquet_layout(connection, path)) or path

        for _, alike in groupby(unread, likeness):
            while paths := list(islice(alike, _FILES_AT_ONCE)):
                if len(paths) > 1 and self._read_together(paths, table, reader):
                    continue
                for path in paths:
                    self._read_from(path, unread[path], table, reader)

    def _read_together(self, paths: list[Path], table: Table, reader: Reader) -> bool:
        """Whether they could be read. If not, reading them one by one names the damaged file."""
        files = {self._label(path): path for path in paths}
        columns = Columns(self._label(paths[0]), table.required, table.optional)
        try:
            reader(list(files), scan_together(self._intake.db.connection, files, columns))
        except duckdb.Error:
            return False
        return True

    def _read_from(self, path: Path, offset: int, table: Table, reader: Reader) -> None:
        with reading(path):
            tail = new_rows(path, offset, self._intake.scratch) if offset else None
            self._read_file(tail or path, self._label(path), table, reader)
        if tail:
            tail.unlink()

    def _label(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _find_log(self, prefix: str | None) -> tuple[str, str]:
        found = [
            (entry.removesuffix(name), name)
            for entry in self._entries
            for name in LOG_NAMES
            if (entry.endswith(name) if prefix is None else entry == prefix.lower() + name)
        ]
        if not found:
            raise DataError(
                f"{self._folder} has no {'mdl_' if prefix is None else prefix}{LOG.name}.csv or "
                ".parquet; export that table as CSV (not SQL), or correct the source's path."
            )
        if len(found) > 1:
            logs = " and ".join(map("".join, found))
            raise DataError(f"{self._folder} has {logs}; choose one with the source's prefix.")
        return found[0]

    def _files(self, name: str) -> list[Path]:
        entries = sorted(self._entries[self.prefix + name], key=_table_and_time)
        for one, other in pairwise(entries):
            if _table_and_time(one)[1] in ("", _table_and_time(other)[1]):
                raise DataError(f"{self._folder} has both {one.name} and {other.name}; remove one.")
        # Each export of the log may hold rows that the others lack. Of the rest, the last is whole.
        return [
            path
            for entry in (entries if name == self._log_name else entries[-1:])
            for path in (tables_in(entry) if entry.is_dir() else [entry])
            # MySQL's client writes no header for a table with no rows.
            if path.stat().st_size or (path == entry and name in (self._log_name, "user"))
        ]

    def _first_unread(self, path: Path) -> int | None:
        """The byte at which a log file's new rows start, or None if it has none."""
        intake = self._intake
        with reading(path):
            if not intake.changed(path, may_grow=True):
                return None
        if intake.replaces_history or intake.changes.has_new_code:
            return 0
        # No setting bears on the log's rows without replacing them.
        kept = intake.files.kept_bytes.get(path, 0)
        return None if kept and kept == path.stat().st_size else kept

    def _read_file(self, path: Path, label: str, table: Table, reader: Reader) -> set[str]:
        # MDL_PROJ_USER may have USER_ID in place of id.
        either_id = table.name == "user" and self._log_name != LOG.name
        wanted = ([], table.columns) if either_id else (table.required, table.optional)
        key = "id" if path.stat().st_size > LARGE_BYTES else None
        lacking: set[str] = set()
        columns = Columns(label, *wanted)
        with scan_table(self._intake.db.connection, path, columns, key, lacking) as rows:
            if either_id:
                rows = rows.project("* REPLACE (coalesce(id::VARCHAR, userid::VARCHAR) AS id)")
            reader([label], rows)
        return lacking


def new_rows(path: Path, offset: int, folder: Path) -> Path | None:
    """A file of the header and the rows from an offset on, or None if that would not be safe.

    It is safe for rows that bring their own ids, in a one-byte encoding or UTF-8, when the header
    is the first line and the offset starts a line.
    """
    with path.open("rb") as file:
        header = file.readline(_LONGEST_HEADER)
        file.seek(offset - 1)
        names = re.split(rb"\W+", header.lower())
        if not {b"id", b"timecreated"} <= set(names) or file.read(1) != b"\n":
            return None
        tail = folder / f"the new rows of {path.name}"
        with tail.open("wb") as copy:
            copy.write(header)
            shutil.copyfileobj(file, copy)
    return tail


def _table_and_time(entry: Path) -> tuple[str, str]:
    """What a file's name says: mdl_user_202403040200.csv is mdl_user as of that time."""
    [(table, time)] = _FILE_NAME.findall(table_name(entry))
    return table, re.sub(r"\D", "", time)
