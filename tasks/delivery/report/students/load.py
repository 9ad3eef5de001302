"""Reading every student's enrolments, lists and contacts from the published tables."""

from dataclasses import dataclass
from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import contacts, details
from stillhere.tasks.outreach.rule import QUIET_DAYS
from stillhere.tasks.settings.outreach import UNASSIGNED
from stillhere.tasks.warehouse import Warehouse

# A student stays in the report for this long after their last course ends.
KEPT_DAYS = 365
KEY = ["course_id", "student_id"]

_DAY = "%-d %b %Y"
IS_ENROLLED = col("is_running") & (col("state") == "enrolled")
HAS_WITHDRAWN = col("state").is_in(["withdrawn", "dropped", "refunded"])
_IS_SCORED = col("status").eq_missing("scored")
UNSCORED = {
    "no_lms_account": "no account on the learning platform can be seen for this student",
    "unenrolled_on_lms": "unenrolled on the learning platform, though the registrar lists them",
    "course_not_on_lms": "this course was not found on the learning platform",
    "has_result": "this student already has a final result",
    "not_fitted": "the model could not be fitted to this course",
}
# Why an enrolment has no score. It is null for one that has.
_STANDING = (
    pl.when(col("state") == "dropped")
    .then(pl.lit("Dropped the course"))
    .when(HAS_WITHDRAWN)
    .then("Withdrew" + (" " + col("withdrawn_on").dt.strftime(_DAY)).fill_null(""))
    .when(_IS_SCORED)
    .then(None)
    .when(col("passed").is_not_null())
    .then(pl.when("passed").then(pl.lit("Passed")).otherwise(pl.lit("Did not pass")))
    .when(col("closed").is_not_null())
    .then("The course was cancelled or given a new code on " + col("closed").dt.strftime(_DAY))
    .when(col("state") == "vanished")
    .then(pl.lit("No longer on the roll"))
    .when(~col("is_running"))
    .then(pl.lit("Finished, with no result yet"))
    .otherwise(("Not scored: " + col("status").replace(UNSCORED)).fill_null("Not scored yet"))
)
# What the filters select and the totals count.
TRAITS = {
    "enrolled": IS_ENROLLED,
    "listed": col("is_listed"),
    "checked": col("is_checked"),
    "quiet": _IS_SCORED & (col("days_since_active") >= QUIET_DAYS) & (col("frequency") > 0),
    "never": _IS_SCORED & col("last_active_date").is_null(),
    "missed": _IS_SCORED & (col("work_missed") > 0),
    "work_known": _IS_SCORED & col("work_missed").is_not_null(),
    "riskiest": 10 * (col("risk_rank") - 1) < col("class_size"),
    "withdrawn": HAS_WITHDRAWN & col("is_running"),
}


@dataclass(frozen=True)
class Students:
    """Everyone goes by their newest id."""

    # A row per student: their former ids, their contacts, and whether they must not be contacted.
    people: pl.DataFrame
    # A row per enrolment, past or present, with a column for each of the TRAITS.
    enrolments: pl.DataFrame
    listed: pl.DataFrame
    checks: pl.DataFrame
    events: pl.DataFrame


def load(
    published: Published, dates: pl.DataFrame, issued_on: date | None, db: Warehouse | None
) -> Students:
    """`dates` are each course's weekly scored dates. `issued_on` is that of the lists in force."""
    ids = published.rows("students/ids")
    asked = published.rows("students/barred", ids=ids)
    barred = asked.filter("barred").select("student_id")
    listed = published.rows("students/listed", ids=ids, barred=barred, issued_on=issued_on)
    checks, events = (
        published.rows(f"students/{name}", ids=ids, issued_on=issued_on)
        for name in ("checks", "events")
    )
    on_a_list = (
        listed.select(*KEY, "adviser", is_listed=True)
        .join(checks.select(*KEY, is_checked=True), KEY, how="full", coalesce=True)
        .unique(KEY)
    )
    enrolments = (
        published.rows(
            "students/enrolments",
            ids=ids,
            weekly_dates=dates,
            on_a_list=on_a_list,
            days=KEPT_DAYS,
            unassigned=UNASSIGNED,
        )
        .join(on_a_list.drop("adviser"), KEY, how="left")
        .sort(KEY)
        .with_columns(
            *(trait.fill_null(False).alias(name) for name, trait in TRAITS.items()),
            standing=_STANDING,
        )
    )
    enrolments = details.add(published, enrolments, ids, dates, db)
    people = (
        _people(enrolments, ids)
        .join(asked, "student_id", how="left")
        .join(contacts.of_each(published, events, ids, issued_on), "student_id", how="left")
        .with_columns(col("barred", "unclear").fill_null(False))
        .sort("student_id")
    )
    return Students(people, enrolments, listed, checks, events)


def _people(enrolments: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    former = (
        ids.filter(col("student_id") != col("newest_id"))
        .group_by("newest_id")
        .agg(former=col("student_id").str.join(", "))
    )
    return (
        enrolments.select(*KEY, "end_date", "programme", "faculty")
        .sort("end_date", "course_id")
        .group_by("student_id")
        .agg(col("programme", "faculty").drop_nulls().last())
        .join(former, left_on="student_id", right_on="newest_id", how="left")
    )
