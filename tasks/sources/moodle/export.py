"""A Moodle site as a folder, with a file or a folder of files for each table."""

import re
from dataclasses import astuple
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.moodle import growth
from stillhere.tasks.sources.moodle.site import LOG, Reader, Table
from stillhere.tasks.sources.tabular import reading, scan_table, table_name, tables_in

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# The second is its name in the MDL_PROJ extracts.
LOG_NAMES = (LOG.name, "logstore")
# From this size, a row is known by its id and not its line, so that every core can share the work.
_LARGE_BYTES = 32_000_000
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
        self._entries: dict[str, list[Path]] = {}
        for entry in [*tables_in(folder), *sorted(filter(Path.is_dir, folder.iterdir()))]:
            self._entries.setdefault(_table_and_time(entry)[0], []).append(entry)
        self.prefix, self._log_name = self._find_log(prefix)
        if not self.has("user"):
            raise DataError(f"{folder} has no {self.prefix}user.csv or .parquet; export it too.")

    def has(self, name: str) -> bool:
        return self.prefix + name in self._entries

    def changed(self, name: str) -> bool:
        # A list, so that every file is recorded.
        return any([self._intake.changed(path) for path in self._files(name)])  # noqa: C419

    def read(self, table: Table, reader: Reader) -> set[str]:
        is_log = table.name == LOG.name
        lacking: set[str] = set()
        for path in self._files(self._log_name if is_log else table.name):
            with reading(path):
                if unread := self._unread(path) if is_log else path:
                    label = path.relative_to(self._folder).as_posix()
                    lacking |= self._read_file(unread, label, table, reader)
            for copy in self._intake.scratch.iterdir():
                copy.unlink()
        return lacking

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

    def _unread(self, path: Path) -> Path | None:
        """The log file, a file of just its new rows, or None if it has none."""
        files = self._intake.state.setdefault("log_files", {})
        key = path.relative_to(self._folder).as_posix()
        seen, kept = growth.compare(path, growth.Seen(*files[key]) if key in files else None)
        files[key] = astuple(seen)
        if kept and self._intake.has_new_code:
            self._intake.reread.add(path)
            return path
        if not kept:
            return path
        if kept == seen.size:
            return None
        return growth.new_rows(path, kept, self._intake.scratch) or path

    def _read_file(self, path: Path, label: str, table: Table, reader: Reader) -> set[str]:
        # MDL_PROJ_USER may have USER_ID in place of id.
        either_id = table.name == "user" and self._log_name != LOG.name
        wanted = ([], table.columns) if either_id else (table.required, table.optional)
        key = "id" if path.stat().st_size > _LARGE_BYTES else None
        lacking: set[str] = set()
        columns = Columns(label, *wanted)
        with scan_table(self._intake.db.connection, path, columns, key, lacking) as rows:
            if either_id:
                rows = rows.project("* REPLACE (coalesce(id::VARCHAR, userid::VARCHAR) AS id)")
            reader(label, rows)
        return lacking


def _table_and_time(entry: Path) -> tuple[str, str]:
    """What a file's name says: mdl_user_202403040200.csv is mdl_user as of that time."""
    [(table, time)] = _FILE_NAME.findall(table_name(entry))
    return table, re.sub(r"\D", "", time)
