"""Typed copies of Moodle's tables, the log apart, for the translation's SQL to read."""

from collections import Counter
from typing import TYPE_CHECKING

import duckdb
import polars as pl
from duckdb import CaseExpression, ColumnExpression, ConstantExpression, FunctionExpression

from stillhere import sql
from stillhere.tasks.sources.moodle.site import Site, Table
from stillhere.tasks.warehouse.database import quote

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# Nothing else is ever selected. An export must have the columns that are NOT NULL there.
NAMES = sorted(file.stem for file in (sql.FOLDER / "sources/moodle/tables").glob("*.sql"))
IDS = ("id", "userid", "course", "courseid", "instanceid")
# A column that may be matched with the registrar's is read only if the settings name it.
MATCHABLE = {("user", "idnumber"), ("user", "username"), ("user", "email"), ("course", "idnumber")}


class Copies:
    """The tables of sql/sources/moodle/tables. Each is filled when first it is needed, and one
    that the site does not give stays empty."""

    def __init__(self, intake: "Intake", site: Site) -> None:
        self._intake = intake
        self._site = site
        matching = intake.settings.matching
        user_field = matching.user_field if intake.has_registrar else "id"
        matched = {("user", user_field), ("course", matching.course_field)}
        # With neither a registrar nor roles, only these tell Moodle's own accounts from students.
        self.tells_by_name = not intake.has_registrar and not site.has("role_assignments")
        if self.tells_by_name:
            matched |= {("user", "idnumber"), ("user", "username")}
        for name in NAMES:
            intake.db.execute(f"sources/moodle/tables/{name}")
        columns = intake.db.query("sources/moodle/columns")
        for table, column in MATCHABLE - matched:
            columns = columns.remove(name=table, column_name=column)
        self._columns = {
            name: its for (name,), its in columns.group_by("name", maintain_order=True)
        }
        self.filled: set[str] = set()
        self.bad_rows = Counter[str]()
        # Kept between reads, since a file that has not changed is not opened.
        self.lacking: dict[str, list[str]] = intake.state.setdefault("lacking_columns", {})

    def close(self) -> None:
        """Drop the copies: they may hold e-mail addresses, and they take up memory."""
        for name in NAMES:
            self._intake.db.connection.execute(f"DROP TABLE {quote(f'temp.moodle_{name}')}")

    def fill(self, name: str, staged_table: str) -> None:
        """Copy a table's good rows, and stage its bad ones so that they go to quarantine."""
        if name in self.filled or not self._site.has(name):
            return
        self.filled.add(name)
        db, columns = self._intake.db, self._columns[name]

        table = quote(f"moodle_{name}")
        db.connection.execute(sql.read("sources/moodle/copies/admit_bad_rows").format(table=table))
        take_bad_rows = sql.read("sources/moodle/copies/take_bad_rows").format(table=table)

        def copy(files: list[str], rows: duckdb.DuckDBPyRelation) -> None:
            [file] = files
            self._intake.file_rows[file] += db.insert(f"moodle_{name}", _parsed(rows, columns))
            bad = db.connection.sql(take_bad_rows).pl()
            if not bad.is_empty():
                self.bad_rows[name] += bad.height
                self._intake.add(staged_table, bad.with_columns(file=pl.lit(file)))

        required = columns.filter("required")["column_name"].to_list()
        optional = columns.filter(~pl.col("required"))["column_name"].to_list()
        self.lacking[name] = sorted(self._site.read(Table(name, required, optional), copy))


def _parsed(rows: duckdb.DuckDBPyRelation, columns: pl.DataFrame) -> duckdb.DuckDBPyRelation:
    """The rows with each cell typed by a macro of cells.sql, and the first fault of each."""
    values, problems = [], [ColumnExpression("problem").cast("VARCHAR")]
    for _, name, data_type, required in columns.rows():
        cell = ColumnExpression(name)
        value = FunctionExpression(_macro(name, data_type), cell)
        values.append(value.alias(name))
        faults = {"is not a number": FunctionExpression("cell_unreadable", cell, value)}
        if required:
            faults["is missing"] = value.isnull()
        problems += [
            CaseExpression(found, ConstantExpression(f"{name} {fault}"))
            for fault, found in faults.items()
        ]
    fault = duckdb.CoalesceOperator(*problems)
    return rows.select(*values, ColumnExpression("row").alias("read_at_row"), fault.alias("fault"))


def _macro(column: str, data_type: str) -> str:
    if data_type == "VARCHAR":
        return "cell_id" if column in IDS else "cell_text"
    if data_type == "DOUBLE":
        return "cell_number"
    is_time = column.startswith("time") or column.endswith("date")
    return "cell_seconds" if is_time else "cell_integer"
