"""The gate: Great Expectations judges each staged row, and too many bad rows stop the run."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

import duckdb
import polars as pl

from stillhere.tasks.base import suites
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.ingest.staging import Staging
from stillhere.tasks.warehouse import Warehouse

CHECK = "bad_rows"
BATCH_ROWS = 1_000_000


def judge(staged: Staging) -> None:
    """Give each staged row that breaks an expectation its problem."""
    for table in staged.filled_tables():
        for finding in _judge(staged.ctx.db, table):
            staged.ctx.report(finding)
    # So many rows make a long night, which needs the memory more than the seconds of a restart.
    if sum(intake.rows_added.total() for intake in staged.intakes.values()) > 10 * BATCH_ROWS:
        suites.put_away()
    staged.ctx.db.execute("ingest/future_events", today=staged.today)


def enforce(staged: Staging, as_of: date) -> None:
    """Report the bad rows, and stop if any file has too many."""
    ctx = staged.ctx
    share = ctx.settings.validation.max_bad_share
    failures = []
    for file in ctx.db.query("ingest/bad_rows").iter_rows(named=True):
        rows = max(file["rows"], staged.intakes[file["source"]].file_rows[file["file"]])
        message = (
            f"{file['file'] or 'The table ' + file['table_name']} (source {file['source']}) has "
            f"{file['bad_rows']:,} bad rows of {rows:,}: {'; '.join(file['reasons'])}."
        )
        # One bad row in a short file is not a broken file.
        limit = max(share * rows, 1 if share else 0)
        status: Status
        if file["bad_rows"] <= limit:
            status, message = "warning", f"{message} They are in quarantine."
        # Rows that an earlier run quarantined have passed or been accepted already.
        elif file["new_bad_rows"] <= limit or is_accepted(ctx.db, CHECK, file["source"], as_of):
            status, message = "accepted", f"{message} They are in quarantine."
        else:
            status = "failed"
            failures.append(message)
        ctx.report(Finding(CHECK, status, message, file["source"], rows=file["bad_rows"]))
    if failures:
        raise DataError(
            f"The check {CHECK} failed, so nothing was loaded. {' '.join(failures[:3])} The limit "
            f"is {share:.0%}. Correct the rows, or load the rest with "
            f"`stillhere accept {CHECK} --as-of {as_of}`."
        )


def _judge(db: Warehouse, table: str) -> list[Finding]:
    rules = suites.rules(table)
    rows, bad_rows = 0, Counter[suites.Rule]()
    for batch in _batches(db, table, sorted({rule.column for rule in rules})):
        rows += len(batch)
        for rule, positions in suites.broken(table, batch.drop("rowid")).items():
            bad_rows[rule] += len(positions)
            _mark(db, table, batch["rowid"].gather(positions), rule.description)
    return [
        Finding(
            f"{table}.{rule.column}.{rule.expectation}",
            "warning" if bad_rows[rule] else "passed",
            f"In {bad_rows[rule]:,} of {rows:,} new rows, {rule.description}.",
            rows=bad_rows[rule],
        )
        for rule in rules
    ]


def _batches(db: Warehouse, table: str, columns: list[str]) -> Iterator[pl.DataFrame]:
    """The rows that the source could read, a batch at a time, with their `rowid`."""
    row_id = duckdb.ColumnExpression("rowid")
    staged = db.connection.sql(f"SELECT rowid, * FROM staged.{table} WHERE problem IS NULL")
    last = staged.max("rowid").fetchall()[0][0]
    for first in range(0, -1 if last is None else last + 1, BATCH_ROWS):
        within = row_id.between(
            duckdb.ConstantExpression(first), duckdb.ConstantExpression(first + BATCH_ROWS - 1)
        )
        batch = staged.filter(within).select(row_id, *columns).pl()
        if not batch.is_empty():
            # Expectations are forty times slower on dates than on numbers.
            yield batch.with_columns(pl.col(pl.Date).dt.epoch("s"))


def _mark(db: Warehouse, table: str, row_ids: pl.Series, reason: str) -> None:
    if len(row_ids):
        db.run(
            f"UPDATE staged.{table} SET problem = $reason "
            "WHERE problem IS NULL AND rowid IN (FROM bad)",
            bad=row_ids.to_frame(),
            reason=reason,
        )
