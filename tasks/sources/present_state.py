"""Turning a platform's present state into the dated changes that the history keeps."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import polars as pl
from duckdb import ColumnExpression as Column
from duckdb import ConstantExpression as Constant
from duckdb import DuckDBPyRelation, Expression, FunctionExpression, StarExpression

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class _Shape(NamedTuple):
    key: list[str]
    facts: list[str]
    time: str


_OF_WORK = ["lms_course_id", "assessment_id", "lms_user_id"]
_SHAPES = {
    "assessments": _Shape(_OF_WORK, ["kind", "due_at", "required", "weight"], "known_at"),
    "submissions": _Shape(_OF_WORK, ["carried_over"], "submitted_at"),
    "marks": _Shape(_OF_WORK, ["score", "release_known"], "known_at"),
    "lms_enrolments": _Shape(["lms_course_id", "lms_user_id"], ["enrolled"], "changed_at"),
}


class PresentState:
    """How some courses stood at a moment, in Unix seconds."""

    def __init__(
        self,
        intake: "Intake",
        lms_course_ids: Iterable[str],
        read_at: int,
        *,
        is_whole: bool = True,
    ) -> None:
        """A state that is not whole may be out of date, so only its later rows change anything."""
        self._intake, self._read_at = intake, read_at
        self._discarded: dict[str, pl.DataFrame] = {}
        spans = intake.memory.courses_read_at
        for course in lms_course_ids:
            times = [*spans.get(course, []), read_at]
            spans[course] = min(times), max(times)
        self._readings = pl.DataFrame(
            [
                (course, read_at == first, read_at == last and is_whole)
                for course, (first, last) in spans.items()
            ],
            {"lms_course_id": pl.String, "is_first": pl.Boolean, "is_latest": pl.Boolean},
            orient="row",
        )

    def discard(self, table: str, rows: pl.DataFrame) -> None:
        """Have stored rows that were misread deleted, and compare with the rest."""
        self._discarded[table] = rows
        self._intake.corrections.append(partial(self._intake.db.delete, f"history.{table}", rows))

    def add(self, table: str, rows: DuckDBPyRelation) -> None:
        """Stage the rows that change something.

        They have the staged table's columns, with a null time where the source gives none. `guess`
        stands in for that in a course's first reading. `is_news` is false for a row, such as an
        empty mark, that matters only if something else was said before.
        """
        intake, shape = self._intake, _SHAPES[table]
        changes = intake.db.relation(
            "sources/changes",
            stated=rows.select(*_packed(shape), "file", "row", "guess", "is_news"),
            last_said=self.last_said(table),
            readings=self._readings,
            read_at=self._read_at,
        )
        time = Column("known_at").alias(shape.time)
        intake.add(table, changes.select(StarExpression(exclude=["known_at"]), time))

    def last_said(self, table: str) -> DuckDBPyRelation:
        """What the source has last said of each `key`, stored or staged."""
        tables, shape = self._intake.db.connection.table, _SHAPES[table]
        is_own = Column("source") == Constant(self._intake.source)
        staged = tables(f"staged.{table}").filter(is_own & Column("problem").isnull())
        kept = tables(f"history.{table}").filter(is_own)
        if table in self._discarded:
            kept = kept.except_(
                self._intake.db.connection.from_arrow(self._discarded[table].to_arrow())
            )
        stored = staged.select(*_packed(shape)).union(kept.select(*_packed(shape)))
        return self._intake.db.relation("sources/last_said", stored=stored)


def _packed(shape: _Shape) -> list[Expression]:
    return [
        FunctionExpression("struct_pack", *map(Column, shape.key)).alias("key"),
        FunctionExpression("struct_pack", *map(Column, shape.facts)).alias("facts"),
        Column(shape.time).alias("known_at"),
    ]
