"""Typed copies of Canvas's tables, other than its log, for the queries to read."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from duckdb import (
    CaseExpression,
    CoalesceOperator,
    ColumnExpression,
    ConstantExpression,
    DuckDBPyRelation,
    FunctionExpression,
)

from stillhere.tasks.sources.canvas.files import scan
from stillhere.tasks.sources.canvas.tables import TABLES
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.warehouse.database import quote

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_FLAGS = ["excused", "omit_from_final_grade", "only_visible_to_overrides", "cached_quiz_lti"]
_MACROS = {
    **dict.fromkeys(["ts", "cached_due_date"], "cell_seconds"),
    **dict.fromkeys(["score", "points_possible"], "cell_number"),
    **dict.fromkeys(_FLAGS, "cell_flag"),
}


class Copies:
    """Temporary tables named canvas_NAME."""

    def __init__(self, intake: "Intake") -> None:
        self._intake = intake
        self._tables: set[str] = set()

    def close(self) -> None:
        """Drop the copies: they may hold e-mail addresses, and they take up memory."""
        for table in self._tables:
            self._intake.db.connection.execute(f"DROP TABLE {quote(f'temp.{table}')}")

    def keep(self, name: str, rows: DuckDBPyRelation | pl.DataFrame) -> DuckDBPyRelation:
        db, table = self._intake.db, f"canvas_{name}"
        with db.view_of(rows) as view:
            db.connection.execute(f"CREATE OR REPLACE TEMP TABLE {quote(table)} AS FROM {view}")
        self._tables.add(table)
        return db.connection.table(table)

    def fill(self, name: str, columns: Columns, files: dict[str, Path]) -> DuckDBPyRelation:
        """Copy every version of a table's good rows, and stage its bad ones for quarantine."""
        intake, db = self._intake, self._intake.db
        nothing = pl.DataFrame(schema=dict.fromkeys([*columns.names, "problem"], pl.String))
        empty = db.connection.from_arrow(nothing.with_columns(row=pl.lit(0, pl.Int64)).to_arrow())
        cells = self.keep("cells", _typed(empty, columns, ""))
        for file, path in files.items():
            with scan(db.connection, path, replace(columns, file=file)) as rows:
                intake.file_rows[file] = db.insert("canvas_cells", _typed(rows, columns, file))
        bad = cells.filter("problem IS NOT NULL").select("file, row, problem")
        intake.add(TABLES[name].staged, bad)
        return self.keep(name, db.relation("sources/canvas/versions"))


def _typed(rows: DuckDBPyRelation, columns: Columns, file: str) -> DuckDBPyRelation:
    values, faults = [], [ColumnExpression("problem")]
    for name in columns.names:
        cell = ColumnExpression(name)
        macro = "cell_seconds" if name.endswith("_at") else _MACROS.get(name, "cell_id")
        value = FunctionExpression(macro, cell)
        values.append(value.alias(name))
        is_bad = FunctionExpression("cell_unreadable", cell, value)
        faults.append(CaseExpression(is_bad, ConstantExpression(f"{name} cannot be read")))
    problem = CoalesceOperator(*faults).alias("problem")
    return rows.select(*values, problem, "row", ConstantExpression(file).alias("file"))
