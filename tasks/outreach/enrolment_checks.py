"""The registrar's list: enrolments that never began, have stopped, or that the platform lacks."""

from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.outreach.rule import BUSY_ELSEWHERE, ELSEWHERE, STOPPED_DAYS, day
from stillhere.tasks.warehouse import Warehouse

# A weekly list then has a no-show by the end of week two, when withdrawing may still save a fee.
NO_SHOW_DAYS = 8

_NEVER_ACTIVE = col("frequency") == 0
# The day from which silent_days counts. It is null for someone who never began.
_LAST_SEEN = pl.when(_NEVER_ACTIVE).then("worked_on").otherwise("last_active_date")
_LACKS_ACCOUNT = col("status") == "no_lms_account"
_IS_UNENROLLED = col("status") == "unenrolled_on_lms"
_REASON = (
    pl.when(_IS_UNENROLLED)
    .then(pl.lit("unenrolled"))
    .when(_LACKS_ACCOUNT)
    .then(pl.lit("no account"))
    .when(_LAST_SEEN.is_null())
    .then(pl.lit("never began"))
    .otherwise(pl.lit("stopped"))
)
_ACCOUNT = (
    pl.when("is_suspended")
    .then(pl.lit("Their account on the learning platform is suspended"))
    .otherwise(pl.lit("No account on the learning platform was found"))
)
_SILENCE = (
    pl.when(_NEVER_ACTIVE)
    .then(pl.lit("No activity since the course began"))
    .otherwise(pl.format("No activity since {}", day(col("last_active_date"))))
)
_LATER_WORK = pl.when((col("worked_on") > col("last_active_date")).fill_null(True)).then(
    pl.format(". Work was handed in or marked on {}", day(col("worked_on")))
)
_NOTE = pl.concat_str(
    pl.when(_LACKS_ACCOUNT).then(_ACCOUNT).otherwise(_SILENCE),
    pl.when(_LACKS_ACCOUNT).then(BUSY_ELSEWHERE).otherwise(ELSEWHERE),
    _LATER_WORK,
    ignore_nulls=True,
)
_UNENROLLED = pl.format(
    "The learning platform unenrolled them on {}, but the registrar still lists them",
    day(col("unenrolled_on")),
)


def write(db: Warehouse, as_of: date, enrolments: pl.DataFrame, *, replayed: bool) -> None:
    """An enrolment is listed once for each spell of silence, and each time it is unenrolled."""
    patience = pl.when(_LAST_SEEN.is_null()).then(NO_SHOW_DAYS).otherwise(STOPPED_DAYS)
    since = pl.when(_IS_UNENROLLED).then("unenrolled_on").otherwise(_LAST_SEEN)
    checked = db.query("outreach/checked", as_of=as_of, replayed=replayed)
    checks = (
        enrolments.filter(_IS_UNENROLLED | (col("silent_days") >= patience))
        .join(checked, ["course_id", "student_id"], how="left")
        .filter(col("checked_on").is_null() | (col("checked_on") < since))
        .with_columns(
            col("silent_days").fill_null(0),
            reason=_REASON,
            note=pl.when(_IS_UNENROLLED).then(_UNENROLLED).otherwise(_NOTE),
        )
    )
    table = "published.enrolment_checks"
    rows = checks.select(db.connection.table(table).columns).sort("course_id", "student_id")
    db.replace(table, rows, pl.DataFrame({"as_of": as_of}))
