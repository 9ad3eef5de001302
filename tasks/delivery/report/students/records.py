"""The records that the view of one student is drawn from, in assets/student.js."""

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.students.activity import DAYS_SEEN
from stillhere.tasks.delivery.report.students.load import KEY, Students

STUDENTS_PER_FILE = 50
_PERSON = ["programme", "faculty", "former", "name", "email", "phone"]


def thousandths(probability: str) -> pl.Expr:
    """Rounded down, so that rounding them to a percentage does not round twice."""
    return (1000 * col(probability)).floor().cast(pl.Int16)


# Between the two percentages as they are shown.
POINTS_CHANGED = (thousandths("p_fail") + 5) // 10 - (thousandths("p_fail_before") + 5) // 10
_SCORES = pl.struct(
    "reasons",
    "scored_on",
    "due_next",
    risk=thousandths("p_fail"),
    rank="risk_rank",
    of="class_size",
    change=POINTS_CHANGED,
    silent="days_since_active",
    last="last_active_date",
    alive=pl.concat_list(map(thousandths, ["p_alive", "p_alive_low", "p_alive_high"])),
    withdraw=thousandths("p_withdraw_28d"),
    # The model may have another piece in mind: one that the source cannot say is required.
    miss=pl.when(col("next_due_on") == col("due_next")).then(thousandths("p_miss_next")),
)
_ENROLMENT = pl.struct(
    "standing",
    "activity",
    "scored_days",
    "risks",
    "work",
    "titles",
    "title",
    course="course_id",
    start="start_date",
    days=DAYS_SEEN,
    running="is_running",
    scores=pl.when(col("standing").is_null()).then(_SCORES),
).struct.json_encode()


def whole(students: Students) -> pl.DataFrame:
    """Each student's `record`, with all their courses, the current and riskiest first."""
    courses = (
        students.enrolments.select(
            "student_id", "is_running", "start_date", "risk_score", json=_ENROLMENT
        )
        .sort(
            "is_running",
            "risk_score",
            "start_date",
            descending=True,
            nulls_last=True,
            maintain_order=True,
        )
        .group_by("student_id")
        .agg(col("json").str.join(","))
    )
    return _records(students, courses, ["student_id"])


def by_course(students: Students) -> pl.DataFrame:
    """A `record` for each enrolment in a running course, with nothing of any other course."""
    courses = students.enrolments.filter("is_running").select(*KEY, json=_ENROLMENT)
    return _records(students, courses, KEY)


def _records(students: Students, courses: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    events = students.events.group_by(key).agg(
        events=pl.struct("date", "text", "outcome", "by", "is_web")
    )
    # Report.record looks for the id at the start.
    person = pl.struct("student_id", *_PERSON, "events").struct.json_encode()
    return (
        courses.join(students.people, "student_id")
        .join(events, key, how="left")
        .select(*key, record=pl.concat_str(pl.lit("["), person, pl.lit(",["), "json", pl.lit("]]")))
        .sort(key)
    )
