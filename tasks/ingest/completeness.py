"""Telling a file that was cut off or filtered from rows that have really gone.

Every table that arrives whole is compared with its last good version: a registrar's extract, and
each table that a source hands to `Intake.whole_table`.
"""

from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.context import Context
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.ingest.staging import Staging
from stillhere.tasks.ingest.whole_tables import OWNER

STUDENTS, ROWS = "students_vanished", "rows_vanished"
ADD_DROP_DAYS = 14
_TABLE = {"source": pl.String, "table_name": pl.String}


@dataclass(frozen=True)
class Limit:
    """A loss is too large when it reaches both a number of rows and a share of them."""

    rows: int
    share: float

    def is_reached(self, lost: pl.Expr, of: pl.Expr) -> pl.Expr:
        return (lost >= self.rows) & (lost >= self.share * of)


# For one course, and for all together. Two of a seminar's eight can really leave on the same day.
LIMITS = {
    "usual": (Limit(3, 1 / 5), Limit(30, 1 / 20)),
    "add/drop": (Limit(10, 1 / 3), Limit(3, 1 / 3)),
    # Where a source records its deletions, only the rows that it cannot account for are lost.
    "accounted": (Limit(3, 1 / 5), Limit(3, 1 / 50)),
}


def lost_students(staged: Staging) -> pl.DataFrame | None:
    """What each new extract lacks, if there is one. Call it before the extracts are stored."""
    if not any("records" in intake.rows_added for intake in staged.intakes.values()):
        return None
    emptied = [
        name for name, intake in staged.intakes.items() if intake.rows_added.get("records") == 0
    ]
    lost = staged.ctx.db.query("ingest/completeness/lost_students", emptied=emptied)
    # An extract that was passed before is not compared with its own former reading.
    passed = [
        (name, file)
        for name, file in lost.select("source", "file").unique().drop_nulls().rows()
        if staged.intakes[name].replaces_history and staged.intakes[name].files.is_reread(file)
    ]
    keys = {"source": pl.String, "file": pl.String}
    return lost.join(pl.DataFrame(passed, keys, orient="row"), list(keys), "anti")


def enforce(staged: Staging, students: pl.DataFrame | None, as_of: date) -> None:
    """Stop if anything is incomplete, and otherwise keep what was read as the last good version.

    It needs the courses' dates, so call it in the transaction that has built the core tables.
    """
    ctx, db = staged.ctx, staged.ctx.db
    failures = []
    if students is not None:
        failures += _report(ctx, STUDENTS, _of_extracts(ctx, students), as_of)
    if any(intake.whole_tables for intake in staged.intakes.values()):
        today = db.query("ingest/completeness/today", as_of=as_of).item()
        tables, counts, deletions = _whole_tables(staged)
        rows = db.query(
            "ingest/completeness/lost_rows",
            tables=tables,
            counts=counts,
            deletions=deletions,
            today=today,
        )
        failures += _report(ctx, ROWS, _of_tables(rows), as_of)
        # A failure rolls this back.
        db.execute(
            "ingest/completeness/last_good_tables", tables=tables, counts=counts, today=today
        )
    if failures:
        check = failures[0].check_name
        worst = [failure.message for failure in failures if failure.check_name == check][:3]
        raise DataError(
            f"The check {check} failed, so nothing was loaded. {' '.join(worst)} An export was "
            "probably cut off, filtered or still being written. Export it again or, if they have "
            f"really gone, do `stillhere accept {check} --as-of {as_of}`."
        )


def _of_extracts(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    courses = ctx.db.connection.table("courses").select("course_id", "start_date").pl()
    day = (pl.col("extract_date") - pl.col("start_date")).dt.total_days()
    named = pl.format("{} (source {}, extract of {})", "file", "source", "extract_date")
    renumbered = ctx.db.query("ingest/completeness/renumbered")["student_id"]
    return students.join(courses, on="course_id").with_columns(
        lost=pl.col("lost_ids").list.set_difference(renumbered.implode()).list.len().cast(pl.Int64),
        what=named.fill_null(pl.format("The new extract of source {}", "source")),
        unit=pl.lit("students"),
        limits=pl.when(day < ADD_DROP_DAYS).then(pl.lit("add/drop")).otherwise(pl.lit("usual")),
        version=pl.col("extract_date").cast(pl.String),
    )


def _of_tables(rows: pl.DataFrame) -> pl.DataFrame:
    is_accounted = pl.col("accounts_for_deletions")
    return rows.with_columns(
        what=pl.format("The table {} (source {})", "table_name", "source"),
        unit=pl.lit("rows"),
        limits=pl.when(is_accounted).then(pl.lit("accounted")).otherwise(pl.lit("usual")),
        version="table_name",
    )


def _report(ctx: Context, check: str, losses: pl.DataFrame, as_of: date) -> list[Finding]:
    """Report each course's loss, and return those that fail the check, the largest first."""
    lost, rows, whole = pl.col("lost"), pl.col("rows"), ("source", "version", "limits")
    is_cut = pl.any_horizontal(
        (pl.col("limits") == name)
        & (
            of_course.is_reached(lost, rows)
            | of_all.is_reached(lost.sum().over(whole), rows.sum().over(whole))
        )
        for name, (of_course, of_all) in LIMITS.items()
    )
    judged = losses.with_columns(is_cut=is_cut).filter(lost > 0)
    judged = judged.sort(-lost, "what", "course_id")
    accepted = {name: is_accepted(ctx.db, check, name, as_of) for name in set(judged["source"])}
    failures = []
    for loss in judged.iter_rows(named=True):
        status: Status = "info"
        if loss["is_cut"]:
            status = "accepted" if accepted[loss["source"]] else "failed"
        place = f" in {loss['course_id']}" if loss["course_id"] else ""
        message = (
            f"{loss['what']} lacks {loss['lost']:,} of the {loss['rows']:,} {loss['unit']}{place} "
            "that the one before it had."
        )
        finding = Finding(check, status, message, loss["source"], loss["course_id"], loss["lost"])
        ctx.report(finding)
        if status == "failed":
            failures.append(finding)
    return failures


def _whole_tables(staged: Staging) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Every source's whole tables, their counts of rows, and their deletions."""
    tables = []
    counts = [pl.DataFrame(schema=_TABLE | OWNER | {"by_account": pl.Boolean, "rows": pl.Int64})]
    deletions = [pl.DataFrame(schema=_TABLE | OWNER)]
    for source, intake in staged.intakes.items():
        for name, table in intake.whole_tables.items():
            origin = {"source": pl.lit(source), "table_name": pl.lit(name)}
            tables.append((source, name, table.deletions is not None, intake.replaces_history))
            counts.append(table.counts.with_columns(**origin))
            if table.deletions is not None:
                deletions.append(table.deletions.with_columns(**origin))
    flags = {"accounts_for_deletions": pl.Boolean, "replaces_history": pl.Boolean}
    return (
        pl.DataFrame(tables, _TABLE | flags, orient="row"),
        pl.concat(counts, how="diagonal"),
        pl.concat(deletions, how="diagonal"),
    )
