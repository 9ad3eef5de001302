"""The scratch database that holds new rows until they have passed the gate."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import duckdb
import polars as pl

from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import planning, renames
from stillhere.tasks.ingest.changes import Changes, Plan
from stillhere.tasks.ingest.intake import Intake
from stillhere.tasks.warehouse import Warehouse, schema

TABLES = [table.name.removeprefix("staged.") for table in schema.in_layer("staged")]


@dataclass
class Staging:
    ctx: Context
    today: date
    as_of: date
    intakes: dict[str, Intake] = field(default_factory=dict)
    # The keys of the events that were staged and may not be kept.
    anonymous_events: pl.DataFrame = field(default_factory=pl.DataFrame)
    _attempts: dict[str, str] = field(default_factory=dict, init=False)

    def read(self, name: str) -> None:
        """Read one source, in addition to its stored rows or in place of them."""
        changes = Changes(self.ctx, name)
        likely, findings = planning.plan(changes, self.as_of), len(self.ctx.findings)
        questions = len(self.ctx.questions)
        intake = self._attempt(name, changes, likely)
        if (plan := planning.plan(changes, self.as_of, intake)) != likely:
            del self.ctx.findings[findings:], self.ctx.questions[questions:]
            intake = self._attempt(name, changes, plan)
        if intake.source != name:
            for table in self.filled_tables():
                self.ctx.db.execute(
                    "history/rename_source", table=f"staged.{table}", old=intake.source, new=name
                )
            intake.source = self._attempts[name] = name
        if self.ctx.settings.sources[name].whole and intake.rows_added:
            self._count_archive(intake)
        self.intakes[name] = intake

    def _attempt(self, name: str, changes: Changes, plan: Plan) -> Intake:
        """Each starts afresh."""
        if name in self._attempts:
            for table in TABLES:
                statement = f"DELETE FROM staged.{table} WHERE source = ?"
                self.ctx.db.connection.execute(statement, [self._attempts[name]])
        # Decoded copies of files can hold names, so they stay out of the warehouse's folder.
        with scratch_folder() as scratch:
            intake = Intake(self.ctx, name, self.today, Path(scratch), changes, plan)
            self._attempts[name] = intake.source
            self.ctx.settings.sources[name].read(intake)
        return intake

    def _count_archive(self, intake: Intake) -> None:
        """An archive replaces its source's history, so every table of it must be complete."""
        is_its = duckdb.ColumnExpression("source") == duckdb.ConstantExpression(intake.name)
        for table in TABLES:
            rows = self.ctx.db.connection.table(f"staged.{table}")
            if "lms_course_id" in rows.columns:
                intake.whole_table(table, rows.filter(is_its).select("lms_course_id").pl())

    def filled_tables(self) -> list[str]:
        return [table for table in TABLES if self.ctx.db.has_rows(f"staged.{table}")]


@contextmanager
def staging(
    ctx: Context, today: date, folder: Path, as_of: date | None = None
) -> Iterator[Staging]:
    """Attach empty staged tables, kept in a folder that is deleted afterwards."""
    renames.follow(ctx)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        _attach(ctx.db, folder / "staged.duckdb")
        yield Staging(ctx, today, as_of or today)
    finally:
        with suppress(duckdb.Error):
            ctx.db.connection.execute("DETACH DATABASE IF EXISTS staged")
        shutil.rmtree(folder, ignore_errors=True)


def _attach(db: Warehouse, path: Path) -> None:
    # ATTACH takes no bound parameter. The file never outlives the run, so it needs no recovery.
    file = duckdb.ConstantExpression(str(path))
    db.connection.execute(f"ATTACH {file} AS staged (RECOVERY_MODE no_wal_writes)")
    with db.transaction():
        for table in schema.in_layer("staged"):
            table.create(db.connection)
        db.execute("schema/staged_rows")
