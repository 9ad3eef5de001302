"""Typed copies of Moodle's tables, the log apart, for the translation's SQL to read."""

import re
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import duckdb
import polars as pl
from duckdb import CaseExpression, ColumnExpression, ConstantExpression, FunctionExpression

from stillhere import sql
from stillhere.tasks.sources.moodle.log import HEAD_ROWS
from stillhere.tasks.sources.moodle.site import Site, Table
from stillhere.tasks.sources.zones import SITE_ZONE, abbreviations
from stillhere.tasks.warehouse.connections import OFFLINE
from stillhere.tasks.warehouse.database import Rows, Warehouse

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

NAMES = sorted(
    re.findall(r'^CREATE TABLE "?(\w+)', sql.read("sources/moodle/tables"), re.MULTILINE)
)
_TYPES = {"BIGINT": pl.Int64(), "DOUBLE": pl.Float64(), "VARCHAR": pl.String()}
IDS = ("id", "userid", "course", "courseid", "instanceid")
# A column that may be matched with the registrar's is read only if the settings name it.
MATCHABLE = {("user", "idnumber"), ("user", "username"), ("user", "email"), ("course", "idnumber")}
TITLES = {("course", "fullname"), ("assign", "name"), ("quiz", "name"), ("grade_items", "itemname")}


class Column(NamedTuple):
    name: str
    type: str
    required: bool


@cache
def _columns() -> dict[str, list[Column]]:
    columns = defaultdict[str, list[Column]](list)
    with Warehouse(duckdb.connect(config=OFFLINE)) as db:
        for table, *column in db.query("sources/moodle/tables").rows():
            columns[table].append(Column(*column))
    return columns


def _empty(table: str) -> pl.DataFrame:
    return pl.DataFrame(schema={column.name: _TYPES[column.type] for column in _columns()[table]})


class Copies:
    """Each table is filled when first it is needed, and one that the site does not give stays
    empty. They are dropped with the stack: they may hold e-mail addresses, and take up memory."""

    def __init__(self, intake: "Intake", site: Site, stack: ExitStack) -> None:
        self._intake, self._stack = intake, stack
        self._site = site
        matching = intake.settings.matching
        matched = {("user", intake.settings.student_id_field), ("course", matching.course_field)}
        # With neither a registrar nor roles, only these tell Moodle's own accounts from students.
        self.tells_by_name = not intake.has_registrar and not site.has("role_assignments")
        if self.tells_by_name:
            matched |= {("user", "idnumber"), ("user", "username")}
        self._unread = (MATCHABLE - matched) | (set() if intake.settings.report.titles else TITLES)
        self.tables: dict[str, Rows] = {f"moodle_{name}": _empty(name) for name in NAMES}
        self.filled: set[str] = set()
        self.bad_rows = Counter[str]()
        self.lacking = intake.memory.lacking_columns

    def fill(self, name: str, staged_table: str) -> None:
        """Copy a table's good rows, and stage its bad ones so that they go to quarantine."""
        if name in self.filled or not self._site.has(name):
            return
        self.filled.add(name)
        db, timezone = self._intake.db, self._intake.settings.timezone
        zone = (timezone, list(abbreviations(timezone, self._intake.today.year)))
        columns = [each for each in _columns()[name] if (name, each.name) not in self._unread]
        # Bad rows go in along with the good, so that a file is read only once.
        empty = _empty(name).with_columns(
            read_at_row=pl.lit(None, pl.Int64), fault=pl.lit(None, pl.String)
        )
        table = f"moodle_{name}"
        self.tables[table] = self._stack.enter_context(db.temporary(table, empty))
        is_first_look = name not in self.lacking or self._intake.changes.has_new_code

        def copy(files: list[str], rows: duckdb.DuckDBPyRelation) -> None:
            [file] = files
            if is_first_look:
                _note_local_times(self._intake, rows, columns)
            self._intake.file_rows[file] += db.insert(table, _parsed(rows, columns, zone))
            bad = db.query("sources/moodle/copies/take_bad_rows", table=table)
            if not bad.is_empty():
                self.bad_rows[name] += bad.height
                self._intake.add(staged_table, bad.with_columns(file=pl.lit(file)))

        required = [column.name for column in columns if column.required]
        optional = [column.name for column in columns if not column.required]
        self.lacking[name] = sorted(self._site.read(Table(name, required, optional), copy))


def _note_local_times(
    intake: "Intake", rows: duckdb.DuckDBPyRelation, columns: list[Column]
) -> None:
    """A tool writes all of a table's times in one way, so its first rows tell."""
    if times := [column.name for column in columns if _is_time(column.name)]:
        head = rows.limit(HEAD_ROWS).select(*map(ColumnExpression, times))
        if intake.db.query("sources/moodle/copies/has_local_times", head=head).item():
            intake.use(SITE_ZONE)


def _is_time(column: str) -> bool:
    return column.startswith("time") or column.endswith("date")


def _parsed(
    rows: duckdb.DuckDBPyRelation, columns: list[Column], zone: tuple[str, list[str]]
) -> duckdb.DuckDBPyRelation:
    """The rows with each cell typed by a macro of cells.sql, and the first fault of each."""
    # Each macro is named once, since planning one takes longer than reading a small table.
    typed = [_typed(name, data_type, zone).alias(f"typed_{name}") for name, data_type, _ in columns]
    rows = rows.select(duckdb.StarExpression(), *typed)
    values, problems = [], [ColumnExpression("problem").cast("VARCHAR")]
    for name, _, required in columns:
        cell, value = ColumnExpression(name), ColumnExpression(f"typed_{name}")
        values.append(value.alias(name))
        unreadable = "is not a time in a known zone" if _is_time(name) else "is not a number"
        faults = {unreadable: FunctionExpression("cell_unreadable", cell, value)}
        if required:
            faults["is missing"] = value.isnull()
        problems += [
            CaseExpression(found, ConstantExpression(f"{name} {fault}"))
            for fault, found in faults.items()
        ]
    fault = duckdb.CoalesceOperator(*problems)
    return rows.select(*values, ColumnExpression("row").alias("read_at_row"), fault.alias("fault"))


def _typed(column: str, data_type: str, zone: tuple[str, list[str]]) -> duckdb.Expression:
    cell = ColumnExpression(column)
    if data_type == "VARCHAR":
        return FunctionExpression("cell_id" if column in IDS else "cell_text", cell)
    if data_type == "DOUBLE":
        return FunctionExpression("cell_number", cell)
    if _is_time(column):
        return FunctionExpression("cell_seconds", cell, *map(ConstantExpression, zone))
    return FunctionExpression("cell_integer", cell)
