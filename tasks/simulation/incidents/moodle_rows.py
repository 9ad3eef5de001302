"""How the rows of Moodle's tables refer to each other, and edits that keep the references true."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from stillhere.tasks.simulation.events import COURSE_LEVEL, MODULE_LEVEL
from stillhere.tasks.simulation.site import TOOLS

Tables = dict[str, pl.DataFrame]
LOG, GRADE_HISTORY = "logstore_standard_log", "grade_grades_history"
# Rows are only ever appended to these, at the time in this column.
APPEND_ONLY = {LOG: "timecreated", GRADE_HISTORY: "timemodified"}


class Reference(NamedTuple):
    """In the rows of `table` that meet `where`, `column` holds an id of `target`."""

    table: str
    column: str
    target: str
    where: pl.Expr = pl.lit(True)


_OF_COURSE, _OF_MODULE = (pl.col("contextlevel") == n for n in (COURSE_LEVEL, MODULE_LEVEL))
# A row belongs to the row that it refers to. Owners come first.
_OWNERS = (
    Reference("enrol", "courseid", "course"),
    Reference("course_modules", "course", "course"),
    Reference("course_sections", "course", "course"),
    Reference("context", "instanceid", "course", _OF_COURSE),
    Reference("context", "instanceid", "course_modules", _OF_MODULE),
    Reference("assign", "course", "course"),
    Reference("quiz", "course", "course"),
    Reference("grade_items", "courseid", "course"),
    Reference("grade_items_history", "oldid", "grade_items"),
    Reference("user_enrolments", "enrolid", "enrol"),
    Reference("role_assignments", "contextid", "context"),
    Reference("assign_submission", "assignment", "assign"),
    Reference("assign_grades", "assignment", "assign"),
    Reference("assign_user_flags", "assignment", "assign"),
    Reference("assign_overrides", "assignid", "assign"),
    Reference("quiz_attempts", "quiz", "quiz"),
    Reference("quiz_grades", "quiz", "quiz"),
    Reference("grade_grades", "itemid", "grade_items"),
)
# A course's own tables, and those of its people and their work.
STRUCTURE = (
    *("course", "enrol", "course_modules", "course_sections", "context"),
    *("assign", "quiz", "grade_items", "grade_items_history"),
)
USER_DATA = tuple(owner.table for owner in _OWNERS if owner.table not in STRUCTURE)
MEMBERSHIP = ("user_enrolments", "role_assignments")

_REFERENCES = (
    *_OWNERS,
    *(Reference(table, "id", table) for table in (*STRUCTURE, *USER_DATA, "user")),
    *(Reference(table, "userid", "user") for table in (*USER_DATA, *APPEND_ONLY)),
    *(Reference(LOG, column, "user") for column in ("relateduserid", "realuserid")),
    *(
        Reference(LOG, "objectid", table, pl.col("objecttable") == table)
        for table in (*STRUCTURE, *USER_DATA, "user")
    ),
    *(
        reference
        for tool in ("assign", "quiz")
        for reference in (
            Reference("course_modules", "instance", tool, pl.col("module") == TOOLS[tool]),
            Reference("grade_items", "iteminstance", tool, pl.col("itemmodule") == tool),
        )
    ),
    Reference("course_modules", "section", "course_sections"),
    Reference("enrol", "customint1", "course"),
    Reference("role_assignments", "itemid", "enrol"),
    Reference(GRADE_HISTORY, "itemid", "grade_items"),
    Reference(GRADE_HISTORY, "oldid", "grade_grades"),
    Reference(LOG, "courseid", "course"),
    Reference(LOG, "contextid", "context"),
    Reference(LOG, "contextinstanceid", "course", _OF_COURSE),
    Reference(LOG, "contextinstanceid", "course_modules", _OF_MODULE),
)


def of_courses(tables: Tables, course_ids: Collection[int]) -> Tables:
    """The rows that belong to these courses, in each table that has any such."""
    found = {"course": tables["course"].filter(pl.col("id").is_in(list(course_ids)))}
    for table, column, target, where in _OWNERS:
        rows = tables[table].filter(where, pl.col(column).is_in(found[target]["id"].to_list()))
        found[table] = stacked(found.get(table, rows.clear()), rows)
    return found


def without(tables: Tables, rows: Tables) -> Tables:
    """The tables, less the rows that have the same ids as these."""
    return tables | {
        name: tables[name].filter(~pl.col("id").is_in(gone["id"].to_list()))
        for name, gone in rows.items()
    }


def renumbered(tables: Tables, new_ids: Mapping[str, Mapping[int, int]]) -> Tables:
    """The tables with some ids replaced, wherever they are referred to."""
    tables = dict(tables)
    for table, column, target, where in _REFERENCES:
        if table in tables and new_ids.get(target):
            new = pl.col(column).cast(pl.Int64).replace(new_ids[target])
            tables[table] = tables[table].with_columns(pl.when(where).then(new).otherwise(column))
    return tables


def split(now: Tables, then: Tables) -> tuple[Tables, Tables]:
    """Today's rows in two parts: those that are still as they were then, and the rest."""
    old, new = {}, {}
    for name, rows in now.items():
        on = ["id"] if name in APPEND_ONLY else rows.columns
        old[name] = rows.join(then[name], on, "semi", nulls_equal=True, maintain_order="left")
        new[name] = rows.join(then[name], on, "anti", nulls_equal=True, maintain_order="left")
    return old, new


def joined(first: Tables, second: Tables) -> Tables:
    return first | {name: stacked(first[name], rows) for name, rows in second.items()}


def stacked(*parts: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(parts, how="diagonal_relaxed").sort("id")


def with_entries(tables: Tables, name: str, rows: pl.DataFrame, at: int) -> Tables:
    """Write rows into a log at a time. Later rows move up, so no earlier id changes."""
    entries, id, time = tables[name], pl.col("id"), pl.col(APPEND_ONLY[name])
    last = entries.select(id.filter(time < at).max().fill_null(0)).item()
    moved = entries.with_columns(pl.when(id > last).then(id + rows.height).otherwise(id))
    added = rows.with_columns(
        pl.lit(at).alias(APPEND_ONLY[name]), id=last + 1 + pl.int_range(pl.len())
    )
    return tables | {name: stacked(moved, added)}
