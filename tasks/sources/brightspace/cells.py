"""A data set's cells as typed values, with what is wrong with each row."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from duckdb import CaseExpression, CoalesceOperator, DuckDBPyRelation, Expression
from duckdb import ColumnExpression as Column
from duckdb import ConstantExpression as Constant
from duckdb import FunctionExpression as Call

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.brightspace.data_sets import DataSet
from stillhere.tasks.sources.tabular import scan_table

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_TIME = re.compile(r"Date|^Time|^LastModified")
_AS_WRITTEN = "is not a time such as 2024-03-01T09:30:00Z, as Data Hub writes it"
# The words for a beginning and for an end, in the two logs of changes.
_CHANGES = {
    "Action": ("enrol", "withdr|unenrol"),
    "LogTypeName": ("exempt|creat|add|insert", "un.?exempt|delet|remov|revok"),
}


@contextmanager
def scan(
    intake: "Intake", data_set: DataSet, name: str, path: Path, user_field: str
) -> Iterator[DuckDBPyRelation]:
    lacking: set[str] = set()
    columns = data_set.columns(name, user_field)
    with scan_table(intake.db.connection, path, columns, lacking=lacking) as rows:
        if flags := sorted(lacking.intersection(data_set.excuses.split())):
            message = (
                f"{name} has no column {' or '.join(flags)}, so work that a student did not owe "
                "may seem missed. Give the data set whole, as Data Hub writes it."
            )
            intake.report(Finding("brightspace_incomplete", "warning", message))
        yield _typed(rows, data_set, name, intake.settings.timezone)


def no_rows(intake: "Intake", data_set: DataSet) -> DuckDBPyRelation:
    texts = dict.fromkeys([*data_set.columns("", "").names, "problem"], pl.String)
    empty = pl.DataFrame(schema={**texts, "row": pl.Int64})
    return _typed(intake.db.connection.from_arrow(empty.to_arrow()), data_set, "", "UTC")


def _typed(rows: DuckDBPyRelation, data_set: DataSet, file: str, zone: str) -> DuckDBPyRelation:
    values, faults = dict[str, Expression](), [Column("problem")]
    for name in data_set.columns(file, "").names:
        values[name], fault = _value(name, zone)
        is_bad = Call("cell_unreadable", Column(name), values[name])
        faults.append(CaseExpression(is_bad, Constant(f"{name} {fault}")))
    key = data_set.key.split()
    needed = [name for name in key if name != "SubmitterType"]
    faults += [CaseExpression(values[n].isnull(), Constant(f"{n} is missing")) for n in needed]
    changed = values[data_set.changed] if data_set.changed else Constant(None).cast("BIGINT")
    return rows.select(
        *(value.alias(name) for name, value in values.items()),
        Call("concat_ws", Constant("|"), *(values[name] for name in key)).alias("row_key"),
        changed.alias("changed_at"),
        CoalesceOperator(*faults).alias("problem"),
        Constant(file).alias("file"),
        "row",
    )


def _value(name: str, zone: str) -> tuple[Expression, str]:
    """What a cell holds, and what to say of one that cannot be read."""
    cell = Column(name)
    text = Call("cell_text", cell)
    if name == "DayAccessed":
        # It is the university's own day, though it is written as midnight in UTC.
        return Call("cell_seconds", Call("left", text, Constant(10)), Constant(zone)), _AS_WRITTEN
    if _TIME.search(name):
        return Call("cell_seconds", cell, Constant("UTC")), _AS_WRITTEN
    if name.startswith(("Is", "Exclude")):
        return Call("cell_flag", Call("cell_id", cell)), "is neither True nor False"
    if name.startswith("Points"):
        return Call("cell_number", cell), "is not a number such as 1200.5"
    if name in _CHANGES:
        begins, ends = (Call("regexp_matches", text, Constant(f"(?i){w}")) for w in _CHANGES[name])
        value = CaseExpression(ends, Constant(False)).when(begins, Constant(True))
        return value, "is no word for a beginning or an end"
    if name in ("StudentId", "BatchId"):
        return Call("cell_id", cell), "cannot be read"
    if name.endswith("Id") or name == "Version":
        number = Call("cell_integer", cell)
        return number if name != "OrgUnitId" else number.cast("VARCHAR"), "is not a whole number"
    return text, "cannot be read"
