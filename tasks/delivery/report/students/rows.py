"""The rows of a page's table of students, which assets/students.js filters and draws."""

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.students.activity import DAYS_SEEN
from stillhere.tasks.delivery.report.students.load import KEY, TRAITS, Students
from stillhere.tasks.delivery.report.students.records import POINTS_CHANGED, thousandths

_COLUMNS: dict[str, str | pl.Expr] = {
    "id": "student_id",
    "name": "name",
    "course": "course_id",
    "title": "title",
    "caseload": "caseload",
    "file": "file",
    "traits": "traits",
    "standing": "standing",
    "rank": "risk_rank",
    "of": "class_size",
    "risk": thousandths("p_fail"),
    "change": POINTS_CHANGED,
    "withdraw": thousandths("p_withdraw_28d"),
    "silent": "days_since_active",
    "last": "last_active_date",
    "activity": pl.when(col("standing").is_null()).then("activity"),
    "days": DAYS_SEEN,
    "reasons": "reasons",
    "list": "list",
    "check": "note",
}
# These are the student's own, and stand in their first row alone.
_OF_THE_STUDENT = ["former", "email", "contacts", "active_on", "handed_on"]
# A row's traits are bits, in this order.
TRAIT_NAMES = [*TRAITS, "callable"]


def current(students: Students) -> pl.DataFrame:
    """The enrolments that have a row, riskiest first, with all that a row shows."""
    entries = students.listed.select(
        *KEY,
        "outcome",
        list=pl.struct("position", "why_now", "came_back"),
    )
    not_reached = col("outcome").is_null() | (col("outcome") == "no answer")
    is_there = col("enrolled") & col("status").ne_missing("unenrolled_on_lms")
    return (
        students.enrolments.filter("is_current")
        .drop("work", "titles", "scored_days", "risks")
        .join(students.people.drop("programme", "faculty", "phone"), "student_id")
        .join(entries, KEY, how="left")
        .join(students.checks.select(*KEY, "note"), KEY, how="left")
        .with_columns(callable=col("listed") & is_there)
        .with_columns(
            waiting=col("callable") & ~col("barred") & ~col("unclear") & not_reached,
            traits=pl.sum_horizontal(col(name) * 2**n for n, name in enumerate(TRAIT_NAMES)),
        )
        .sort(~col("enrolled"), -col("risk_score"), "risk_rank", *KEY, nulls_last=True)
    )


def as_json(rows: pl.DataFrame, page: str) -> dict[str, str]:
    """For each value of the column `page`, its rows by column, safe within a script element."""
    columns = (
        rows.select(*_OF_THE_STUDENT, page=page, **_COLUMNS)
        .with_columns(
            pl.when(pl.struct("page", "id").is_first_distinct()).then(col(_OF_THE_STUDENT))
        )
        .group_by("page")
        .agg(pl.all())
    )
    whole = pl.struct(*_COLUMNS, *_OF_THE_STUDENT).struct.json_encode()
    text = whole.str.replace_all("<", r"\u003c", literal=True)
    return dict(columns.select("page", text).iter_rows())


def for_lecturers(rows: pl.DataFrame) -> pl.DataFrame:
    """Without what is known from other courses, or who made a contact."""
    unknown = pl.lit(None, pl.Date)
    return rows.with_columns(
        file=0, contacts="course_contacts", active_on=unknown, handed_on=unknown
    )
