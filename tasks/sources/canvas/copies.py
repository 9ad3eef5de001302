"""Typed copies of Canvas's tables, other than its log, for the queries to read."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from duckdb import (
    CaseExpression,
    CoalesceOperator,
    ColumnExpression,
    ConstantExpression,
    DuckDBPyRelation,
    FunctionExpression,
)

from stillhere import sql
from stillhere.tasks.sources.canvas.files import scan
from stillhere.tasks.sources.canvas.tables import TABLES
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.warehouse.database import Rows

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_FLAGS = ["excused", "omit_from_final_grade", "only_visible_to_overrides", "cached_quiz_lti"]
_FLAGS += ["restrict_enrollments_to_course_dates", "restrict_enrollments_to_section_dates"]
_MACROS = {
    **dict.fromkeys(["ts", "cached_due_date"], "cell_seconds"),
    **dict.fromkeys(["score", "points_possible"], "cell_number"),
    **dict.fromkeys(_FLAGS, "cell_flag"),
    "title": "cell_text",
}


class Copies:
    """Temporary tables, dropped at the end: they may hold e-mail addresses, and take up memory."""

    def __init__(self, intake: "Intake", stack: ExitStack, values: dict[str, Any]) -> None:
        self._intake, self._stack, self.values = intake, stack, values
        self.tables: dict[str, DuckDBPyRelation] = {}

    def keep(self, name: str, rows: Rows) -> DuckDBPyRelation:
        table = self._stack.enter_context(self._intake.db.temporary(f"canvas_{name}", rows))
        self.tables[table.alias] = table
        return table

    def translated(self, name: str, **more: Any) -> DuckDBPyRelation:
        """Run a file of sql/sources/canvas on the copies and the values that it takes."""
        query = f"sources/canvas/{name}"
        return self._intake.db.relation(query, **sql.pick(query, self.values | self.tables | more))

    def derive(self, name: str) -> DuckDBPyRelation:
        """Keep the result of such a file, for those after it."""
        return self.keep(name, self.translated(name))

    def fill(self, name: str, columns: Columns, files: dict[str, Path]) -> DuckDBPyRelation:
        """Copy every version of a table's good rows, and stage its bad ones for quarantine."""
        intake, db = self._intake, self._intake.db
        nothing = pl.DataFrame(schema=dict.fromkeys([*columns.names, "problem"], pl.String))
        empty = db.connection.from_arrow(nothing.with_columns(row=pl.lit(0, pl.Int64)).to_arrow())
        with db.temporary("canvas_cells", _typed(empty, columns, "")) as cells:
            for file, path in files.items():
                with scan(db.connection, path, replace(columns, file=file)) as rows:
                    intake.file_rows[file] = db.insert(cells.alias, _typed(rows, columns, file))
            bad = cells.filter("problem IS NOT NULL").select("file, row, problem")
            intake.add(TABLES[name].staged, bad)
            versions = db.relation("sources/canvas/versions", canvas_cells=cells)
            if TABLES[name].title and "title" not in columns.names:
                versions = versions.select("*, NULL::VARCHAR AS title")
            return self.keep(name, versions)


def _typed(rows: DuckDBPyRelation, columns: Columns, file: str) -> DuckDBPyRelation:
    values, faults = [], [ColumnExpression("problem")]
    for name in columns.names:
        cell = ColumnExpression(name)
        macro = "cell_seconds" if name.endswith("_at") else _MACROS.get(name, "cell_id")
        zone = [ConstantExpression("UTC")] * (macro == "cell_seconds")
        value = FunctionExpression(macro, cell, *zone)
        values.append(value.alias(name))
        is_bad = FunctionExpression("cell_unreadable", cell, value)
        faults.append(CaseExpression(is_bad, ConstantExpression(f"{name} cannot be read")))
    problem = CoalesceOperator(*faults).alias("problem")
    return rows.select(*values, problem, "row", ConstantExpression(file).alias("file"))
