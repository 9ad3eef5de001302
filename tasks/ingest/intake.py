"""What a source is handed: somewhere to put its rows, and a memory of its last read."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.version import TABLE_LIBRARIES, code_digest
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import ids
from stillhere.tasks.ingest.whole_tables import WholeTable
from stillhere.tasks.warehouse.state import recall

READERS = "tasks/sources sql/sources tasks/ingest sql/ingest sql/history sql/warehouse expectations"
_SETTINGS = "timezone sources terms courses matching audit"


class Intake:
    """Rows and state are stored together once every source has passed the gate, or not at all."""

    def __init__(self, ctx: Context, name: str, today: date, scratch: Path) -> None:
        self.db = ctx.db
        self.settings = ctx.settings
        self.name = name
        self.today = today
        self.scratch = scratch
        self.has_registrar = ctx.settings.has_registrar
        self.memory: dict[str, Any] = recall(
            ctx.db, f"source:{name}", {"state": {}, "files": {}, "none_overwritten": True}
        )
        self.state: dict[str, Any] = self.memory["state"]
        self.excluded = defaultdict[str, Counter[str]](Counter)
        # For a file whose good rows are joined into others, and so are not staged under its name.
        self.file_rows = Counter[str]()
        self.whole_tables: dict[str, WholeTable] = {}
        self.rows_added = Counter[str]()
        self.translated_pieces: list[pl.DataFrame] = []
        self._ctx = ctx
        code = code_digest(
            tuple(READERS.split()), (*TABLE_LIBRARIES, "fastexcel", "chardet", "dateparser")
        )
        self.read_with = code + self.settings.digest(*_SETTINGS.split())
        self.has_new_code = self.memory.get("code") != code
        self.memory["code"] = code
        # Files that are as they were, and are read again because the code or the settings are not.
        self.reread: set[Path] = set()
        self.replaces_history = self.settings.sources[name].whole
        self._files_before = len(self.memory["files"])
        self._changed: dict[Path, bool] = {}

    def add(self, table: str, rows: pl.DataFrame | duckdb.DuckDBPyRelation) -> None:
        """Stage rows. Columns are named as in sql/schema/staged, or take their defaults."""
        if "student_id" in rows.columns:
            frame = rows if isinstance(rows, pl.DataFrame) else rows.pl()
            frame = frame.with_columns(self.hash_ids(frame["student_id"]))
            rows = ids.refuse_personal(frame, "student_id")
            if table == "lms_users":
                rows = self._excuse_staff(rows)
        if isinstance(rows, pl.DataFrame):
            if "lms_user_id" in rows.columns:
                rows = ids.refuse_personal(rows, "lms_user_id")
            rows = self.db.connection.from_arrow(rows.to_arrow())
        source = duckdb.ConstantExpression(self.name).alias("source")
        rows = rows.select(duckdb.StarExpression(), source)
        self.rows_added[table] += self.db.insert(f"staged.{table}", rows)

    def whole_table(
        self, name: str, rows: pl.DataFrame, deletions: pl.DataFrame | None = None
    ) -> None:
        """Have a table that comes whole on each read compared with its last good version.

        Only the columns lms_course_id and lms_user_id are looked at, where the frames have them.
        `deletions` says whose rows the source knows were deleted; with no account, a course's.
        A registrar's records need not be given, since every extract is compared.
        """
        self.whole_tables[name] = WholeTable.of(rows, deletions)

    def translated(self, pieces: pl.DataFrame, rows: pl.DataFrame) -> None:
        """Note that pieces of work, each with its digest and its stored rows, gave these rows."""
        added = pieces.join(rows.group_by("assessment_id").len(), on="assessment_id", how="left")
        total = pl.col("stored_rows") + pl.col("len").fill_null(0)
        self.translated_pieces.append(
            added.select("piece", inputs=pl.format("{}/{}", "digest", total))
        )

    def changed(self, path: Path) -> bool:
        """Whether a file, or the code or settings that read it, differ from the last good read."""
        if path not in self._changed:
            # A query's rows are in another scratch folder each night.
            key = str(path).removeprefix(f"{self.scratch}/").removeprefix(f"{self.settings.root}/")
            last = self.memory["files"].get(key, {})
            status = path.stat()
            # The change time cannot be set back by a program, so an equal stamp is an equal file.
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            content = last["content"] if last.get("stamp") == stamp else _digest(path)
            self.memory["files"][key] = {
                "stamp": stamp,
                "content": content,
                "read_with": self.read_with,
            }
            is_as_before = last.get("content") == content
            self._changed[path] = not is_as_before or last.get("read_with") != self.read_with
            if last and not is_as_before:
                self.memory["none_overwritten"] = False
            if is_as_before and self._changed[path]:
                self.reread.add(path)
        return self._changed[path]

    def is_reread(self, file: str | None) -> bool:
        """Whether the staged rows' `file`, which may lack its folder or suffix, is in `reread`."""
        spellings = (each for path in self.reread for each in (path, path.with_suffix("")))
        return any(each.as_posix().endswith(file or "") for each in spellings)

    def start_afresh_if_possible(self) -> None:
        """Replace the source's history, if every file behind it is being read again.

        Rows that a mended parser reads differently then take the place of the old ones.
        """
        if self.memory.get("none_overwritten") and 0 < self._files_before == len(self.reread):
            self.replaces_history = True

    def exclude(self, reason: str, rows: int, table: str | None = None) -> None:
        """Count rows that were read and not added, so that the numbers add up."""
        if rows:
            usual = "records" if self.settings.sources[self.name].registrar else "events"
            self.excluded[table or usual][reason] += rows

    def report(self, finding: Finding) -> None:
        self._ctx.report(replace(finding, source=self.name))

    def hash_ids(self, values: pl.Series) -> pl.Series:
        return ids.hash_ids(self.settings, values)

    def _excuse_staff(self, users: pl.DataFrame) -> pl.DataFrame:
        """Staff's ids are often typed freely. If most are refused, the field is the wrong one."""
        refused = (users["problem"] == ids.PERSONAL).sum()
        if not 0 < refused < users["student_id"].count():
            return users
        message = f"Accounts that match no student, as their id has a space or @: {refused:,}."
        self.report(Finding("refused_ids", "warning", message, rows=int(refused)))
        return users.with_columns(pl.col("problem").replace(ids.PERSONAL, None))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()
