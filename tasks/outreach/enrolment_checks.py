"""The registrar's list: enrolments that never began or have long stopped."""

from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.outreach.rule import ELSEWHERE, STOPPED_DAYS, day
from stillhere.tasks.warehouse import Warehouse

# A weekly list then has a no-show by the end of week two, when withdrawing may still save a fee.
NO_SHOW_DAYS = 8


def write(db: Warehouse, as_of: date, enrolments: pl.DataFrame, *, replayed: bool) -> None:
    never, silent = col("frequency") == 0, col("silent_days")
    checks = (
        enrolments.filter(silent >= pl.when(never).then(NO_SHOW_DAYS).otherwise(STOPPED_DAYS))
        .join(
            db.query("outreach/checked", as_of=as_of, replayed=replayed),
            ["course_id", "student_id"],
            how="anti",
        )
        .with_columns(
            reason=pl.when(never).then(pl.lit("never began")).otherwise(pl.lit("stopped")),
            note=pl.when(never)
            .then(pl.lit("No activity since the course began"))
            .otherwise(pl.format("No activity since {}", day(col("last_active_date"))))
            + ELSEWHERE,
        )
    )
    table = "published.enrolment_checks"
    rows = checks.select(db.connection.table(table).columns).sort("course_id", "student_id")
    db.replace(table, rows, pl.DataFrame({"as_of": as_of}))
