"""The gate: Great Expectations judges the staged rows, and too many bad ones stop the run."""

from collections import Counter
from datetime import date
from itertools import chain

import duckdb
import polars as pl
import polars.selectors as cs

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
    columns = sorted({rule.column for rule in rules})
    staged = db.connection.sql(f"SELECT rowid, * FROM staged.{table} WHERE problem IS NULL")
    rows, last = staged.aggregate("count(*), coalesce(max(rowid), 0)").fetchall()[0]
    batches = (_batch(staged, number, columns) for number in range(last // BATCH_ROWS + 1))
    # Most batches are sound, which a few of their rows are enough to show.
    extremes = pl.concat(_extremes(batch, rules) for batch in batches)
    doubted = set(chain(*suites.broken(table, extremes.drop("rowid")).values())) if rows else ()
    bad_rows = Counter[suites.Rule]()
    for number in sorted({extremes["rowid"][place] // BATCH_ROWS for place in doubted}):
        batch = _batch(staged, number, columns)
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


def _batch(staged: duckdb.DuckDBPyRelation, number: int, columns: list[str]) -> pl.DataFrame:
    row_id, first = duckdb.ColumnExpression("rowid"), number * BATCH_ROWS
    within = row_id.between(*map(duckdb.ConstantExpression, (first, first + BATCH_ROWS - 1)))
    batch = staged.filter(within).select(row_id, *columns).pl()
    # Expectations are forty times slower on dates than on numbers.
    return batch.with_columns(pl.col(pl.Date).dt.epoch("s"), cs.float().fill_nan(None))


def _extremes(batch: pl.DataFrame, rules: list[suites.Rule]) -> pl.DataFrame:
    """Rows of which at least one breaks a rule, if any row of the batch breaks it."""

    def places(rule: suites.Rule) -> pl.Expr:
        values = pl.col(rule.column)
        if rule.expectation == "expect_column_values_to_not_be_null":
            return values.is_null().arg_max()
        if rule.expectation == "expect_column_values_to_be_between":
            return values.arg_min().append(values.arg_max())
        return values.arg_unique()

    return batch.select(pl.all().gather(pl.concat(map(places, rules)).drop_nulls()))


def _mark(db: Warehouse, table: str, row_ids: pl.Series, reason: str) -> None:
    if len(row_ids):
        db.run(
            f"UPDATE staged.{table} SET problem = $reason "
            "WHERE problem IS NULL AND rowid IN (FROM bad)",
            bad=row_ids.to_frame(),
            reason=reason,
        )
