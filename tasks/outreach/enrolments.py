"""All that the two lists go by, for each enrolment."""

from datetime import date, timedelta

import polars as pl

from stillhere.tasks.advising.outbox import HANDED_OVER, REST_DAYS, SENT
from stillhere.tasks.features.signals import recent_absence
from stillhere.tasks.features.titles import with_title
from stillhere.tasks.outreach.rule import NEWS_DAYS, STOPPED_DAYS
from stillhere.tasks.scoring.summary import last_activity
from stillhere.tasks.settings.messages import DEADLINE, MISSED, NOT_YET_ENROLLED
from stillhere.tasks.warehouse import Warehouse

_ENROLMENT = ["course_id", "student_id"]


def with_circumstances(db: Warehouse, scores: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Add silence, work and marks, absence, messages, next term's enrolment and other activity."""
    anywhere = last_activity(db, as_of).rename({"last_active_date": "last_active_anywhere"})
    found = db.query("outreach/circumstances", scores=scores, stopped_days=STOPPED_DAYS)
    if db.has_rows("titles"):
        for piece in ("missed_piece", "marked_piece", "next_piece"):
            found = with_title(db, found, piece, "scored_on")
    found = found.with_columns(as_of=as_of).join(_absences(db, found), _ENROLMENT, how="left")
    found = found.join(_unanswered(db, found, as_of), _ENROLMENT, how="left")
    late = db.query("outreach/not_yet_enrolled", as_of=as_of)
    return found.join(anywhere, "student_id", how="left").join(late, "student_id", how="left")


def _unanswered(db: Warehouse, enrolments: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """The day of a recent message that did not bring the work in, or the student back.

    It waits a week, so that an adviser's call does not count towards a message's effect.
    """
    since = as_of - timedelta(NEWS_DAYS)
    sent = db.query("messages/responses", since=since, as_of=as_of, days=REST_DAYS)
    is_unheeded = (
        pl.when(pl.col("kind").is_in([DEADLINE, MISSED]))
        # Work that has since been excused, or given more time, is not missed.
        .then(pl.col("handed_on").is_null() & (pl.col("missed_on") >= pl.col("due_on")))
        .when(kind=NOT_YET_ENROLLED)
        .then(pl.col("enrolled_on").is_null())
        .otherwise(pl.col("active_on").is_null())
    )
    return (
        sent.join(enrolments.select(*_ENROLMENT, "missed_on"), _ENROLMENT)
        .filter(pl.col("state").is_in([SENT, HANDED_OVER]), is_unheeded)
        .group_by(_ENROLMENT)
        .agg(unanswered_on=pl.col("as_of").max() + timedelta(1))
    )


def _absences(db: Warehouse, enrolments: pl.DataFrame) -> pl.DataFrame:
    """Absence is judged against classmates, whom a course with rolling starts does not have."""
    students = enrolments.filter(~pl.col("is_rolling"), pl.col("risk_score").is_not_null()).select(
        *_ENROLMENT, "duration", "enrolled_on", as_of="scored_on"
    )
    signals = db.query("features/student_signals", students=students).sort("name")
    absences = signals.select(*_ENROLMENT, absence=recent_absence(pl.col("name"), pl.col))
    return absences.drop_nulls().unique(_ENROLMENT, keep="first")
