"""A Moodle site as its database, read a page at a time along each table's primary key."""

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from stillhere import sql
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.moodle import needs
from stillhere.tasks.sources.moodle.server import Server
from stillhere.tasks.sources.moodle.site import ESSENTIAL, EXTRACT_ONLY, LOG, Reader, Table
from stillhere.tasks.sources.moodle.tables import NAMES

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

PAGE_ROWS = 50_000
# The tables that only grow, each with its indexed time.
APPEND_ONLY = {LOG.name: "timecreated", "grade_grades_history": "timemodified"}
# An export may have been filtered already, but a database has not. Without these, a teacher's
# clicks would pass for a student's, or a suspended student for an active one.
VITAL = {"id", "eventname", "realuserid", "origin", "anonymous", "archetype", "status", "idnumber"}


class Database:
    def __init__(self, intake: "Intake", server: Server, prefix: str, overlap_rows: int) -> None:
        self.prefix = prefix
        self._intake = intake
        self._server = server
        self._overlap_rows = overlap_rows
        names = [LOG.name, *NAMES]
        self._granted: dict[str, set[str]] = {}
        query = sql.read(f"sources/moodle/remote/columns.{server.dialect}")
        for table, column in server.fetch(query, [prefix + name for name in names]):
            self._granted.setdefault(table.removeprefix(prefix), set()).add(column)
        for name in ESSENTIAL:
            if not self.has(name):
                raise DataError(
                    f"The account in {server.url_env} sees no table {prefix}{name}; "
                    "grant SELECT on it, or correct the source's prefix."
                )

    def has(self, name: str) -> bool:
        return name in self._granted

    def changed(self, name: str) -> bool:
        return True

    def read(self, table: Table, reader: Reader) -> set[str]:
        name = self.prefix + table.name
        columns = self._columns(table)
        # Old marks mean nothing without the items that they are for, so they wait for them.
        is_log = table.name == LOG.name or (table.name in APPEND_ONLY and self.has("grade_items"))
        after = self._resume_after(table.name) if is_log else 0
        while rows := self._fetch("page", name, columns, after, PAGE_ROWS):
            page = dict(zip(columns, map(pa.array, zip(*rows, strict=True)), strict=True))
            absent = {column: pa.nulls(len(rows)) for column in [*table.columns, "problem"]}
            whole = pa.table(absent | page | {"row": page["id"]})
            reader([name], self._intake.db.connection.from_arrow(whole))
            after = page["id"][-1].as_py()
            if is_log:
                newest = pc.max(whole[APPEND_ONLY[table.name]]).as_py()
                self._intake.state[table.name] = [after, newest]
        return set(table.columns) - set(columns)

    def _columns(self, table: Table) -> list[str]:
        granted = self._granted[table.name]
        missing = sorted(set(table.columns) - granted - {EXTRACT_ONLY.get(table.name)})
        if {*table.required, *VITAL, APPEND_ONLY.get(table.name)}.intersection(missing):
            raise DataError(self._cannot_read(table, missing))
        if others := [name for name in missing if not needs.is_accounted_for(table.name, name)]:
            message = self._cannot_read(table, others)
            self._intake.report(Finding("moodle_columns_absent", "warning", message))
        return [column for column in table.columns if column in granted]

    def _cannot_read(self, table: Table, columns: list[str]) -> str:
        return (
            f"The account in {self._server.url_env} cannot read {', '.join(columns)} in "
            f"{self.prefix}{table.name}; grant SELECT on each."
        )

    def _resume_after(self, name: str) -> int:
        """The id from which to read on. A write in flight at the last pull has a lower id than
        that pull's last row, and a site restored from a backup uses its ids again."""
        if name not in self._intake.state:
            return 0
        last_id, last_time = self._intake.state[name]
        [(first_new,)] = self._fetch(
            "first_since", self.prefix + name, [APPEND_ONLY[name]], last_time
        )
        resume = last_id - self._overlap_rows
        return resume if first_new is None else min(resume, first_new - 1)

    def _fetch(self, query: str, table: str, columns: list[str], *values: int) -> list[tuple]:
        quote = self._server.quote
        text = sql.read(f"sources/moodle/remote/{query}")
        return self._server.fetch(
            text.format(table=quote(table), columns=", ".join(map(quote, columns))), *values
        )
