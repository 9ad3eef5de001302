"""What there is to publish, and which of it a target lacks.

A table is cut into days, each with a digest of its rows. Every target remembers the digests that
it was last given, so it takes only the days that differ, however many runs it has missed.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import duckdb

from stillhere.tasks.warehouse import state
from stillhere.tasks.warehouse.database import Warehouse, quote
from stillhere.tasks.warehouse.results import PUBLISHED_FACTS

# Stands for the day of the rows that have none.
UNDATED = "undated"
# The largest tables are not read whole. A row of the first two never changes without a new run_id,
# and the other columns of student_summary come from that day's scores.
_DIGESTED_COLUMNS = {
    "data_quality": ["run_id"],
    "student_scores": ["run_id"],
    "student_summary": ["last_active_date", "last_active_course_id"],
}

# For each day, its number of rows, a colon, and what stands for their values.
Digests = dict[str, str]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    # A view's query. It names tables without their schema, so it runs on every target.
    definition: str | None
    columns: tuple[Column, ...]

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def day_column(self) -> str | None:
        """The column by which the table grows from night to night."""
        if self.definition:
            return None
        days = ("as_of", "date", "term_start")
        return next((name for name in days if name in self.column_names), None)

    @property
    def shape(self) -> str:
        """A digest of the columns, and of a view's query."""
        return digest(self.definition, [(column.name, column.type) for column in self.columns])

    @property
    def layout(self) -> str:
        """The shape, followed by a digest of the descriptions."""
        return self.shape + digest(self.comments)

    @property
    def comments(self) -> dict[str, str]:
        """Each description, under its subject as COMMENT ON names it."""
        name = quote(self.name)
        return {f"{'VIEW' if self.definition else 'TABLE'} {name}": self.comment} | {
            f"COLUMN {name}.{quote(column.name)}": column.comment for column in self.columns
        }

    def run(self, db: Warehouse, name: str, /, **inputs: Any) -> duckdb.DuckDBPyConnection:
        """Run a file under sql/publish on this table."""
        day = self.day_column or duckdb.ConstantExpression(None).cast("DATE")
        return db.execute(f"publish/{name}", table=self.name, day=day, **inputs)


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def published_tables(db: Warehouse) -> list[Table]:
    rows = db.execute("publish/tables").fetchall()
    return [
        Table(name, comment, definition, tuple(Column(**column) for column in columns))
        for name, comment, definition, columns in rows
    ]


def digested_tables(db: Warehouse) -> dict[Table, Digests]:
    tables = published_tables(db)
    found = {table.name: _digests_by_day(db, table) for table in tables if not table.definition}
    scores, summary = found["student_scores"], found["student_summary"]
    # Removing the titles rewrites reasons and leaves their run_id.
    if removals := state.recall(db, "titles_removed"):
        found["student_scores"] = {day: f"{own} {removals}" for day, own in scores.items()}
    found["student_summary"] = {day: f"{own} {scores.get(day)}" for day, own in summary.items()}
    # A view is not run. Its rows change only if those that it reads do.
    for table in tables:
        if table.definition:
            read = found.keys() & set(re.findall(r"\w+", table.definition))
            found[table.name] = {UNDATED: f"0:{digest({name: found[name] for name in read})}"}
    return {table: found[table.name] for table in tables}


def rows_in(digests: Digests, day: str) -> int:
    return int(digests[day].partition(":")[0])


def _digests_by_day(db: Warehouse, table: Table) -> Digests:
    if table.name in PUBLISHED_FACTS:
        name = PUBLISHED_FACTS[table.name].name
        found = table.run(db, "known_digests", result=name)
    else:
        columns = _DIGESTED_COLUMNS.get(table.name, table.column_names)
        found = table.run(db, "digests", columns=columns)
    rows = found.fetchall()
    return {day.isoformat() if day else UNDATED: digest for day, digest in rows}


def changed_days(old: Digests, new: Digests) -> list[str]:
    """The days that were added, altered or removed."""
    return sorted(day for day in old.keys() | new.keys() if old.get(day) != new.get(day))


def day_parameters(days: Iterable[str]) -> dict[str, Any]:
    """What the statements under sql/publish take to select some days."""
    chosen = set(days)
    return {"days": sorted(chosen - {UNDATED}), "undated": UNDATED in chosen}
