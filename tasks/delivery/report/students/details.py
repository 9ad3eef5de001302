"""Each enrolment's activity, risk by week and work, which are most of what a report costs.

Those of finished courses seldom change, so a run keeps them in the warehouse for its next report.
"""

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import activity, work
from stillhere.tasks.warehouse import Warehouse, digests, results
from stillhere.tasks.warehouse.ledger import Ledger

_KEY = ["course_id", "student_id"]
_DETAILS = ["activity", "scored_days", "risks", "due_next", "work", "titles"]
_LINE = ["course_id", "start_date", "seen_until", "enrolled_on", "work_missed"]


def add(
    published: Published,
    enrolments: pl.DataFrame,
    ids: pl.DataFrame,
    dates: pl.DataFrame,
    db: Warehouse | None,
) -> pl.DataFrame:
    """The enrolments, which must be in order of course, with their details."""

    def make(courses: pl.DataFrame) -> pl.DataFrame:
        wanted = enrolments.join(courses, "course_id", how="semi", maintain_order="left")
        return _make(published, wanted, ids, dates).select(*_KEY, *_DETAILS)

    finished = enrolments.remove("is_running")
    if db is None or finished.is_empty():
        details = make(enrolments)
    else:
        with db.transaction():
            parts = _with_inputs(published, finished, ids, dates, db)
            kept = Ledger(db, results.REPORT_DETAILS).cached(parts, make)
        details = pl.concat([make(enrolments.filter("is_running")), kept], how="vertical_relaxed")
    return enrolments.join(details, _KEY, how="left", maintain_order="left")


def _with_inputs(
    published: Published,
    enrolments: pl.DataFrame,
    ids: pl.DataFrame,
    dates: pl.DataFrame,
    db: Warehouse,
) -> pl.DataFrame:
    every_id = ids.group_by(student_id="newest_id").agg(ids=col("student_id").str.join("\n"))
    lines = enrolments.select(*_LINE, "student_id").join(every_id, "student_id", how="left")
    courses = published.rows("students/digests", lines=lines, weekly_dates=dates)
    facts = digests.of_course(db, courses.with_columns(as_of=published.as_of))
    return courses.select("course_id", inputs=pl.lit(facts) + "/" + col("digest"))


def _make(
    published: Published, enrolments: pl.DataFrame, ids: pl.DataFrame, dates: pl.DataFrame
) -> pl.DataFrame:
    enrolments = enrolments.with_row_index("line")
    lines = _under_every_id(enrolments, ids)
    dates = dates.join(enrolments, "course_id", how="semi")
    enrolments = enrolments.with_columns(activity=activity.encode(published, enrolments, lines))
    for details in (
        published.rows("students/risks", lines=lines, weekly_dates=dates),
        work.encode(published, lines),
    ):
        enrolments = enrolments.join(details, "line", how="left")
    return enrolments


def _under_every_id(enrolments: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """Published rows keep the id that a student had when they were written."""
    used = pl.coalesce("student_id", "newest_id")
    return (
        enrolments.select("line", *_LINE, newest_id="student_id")
        .join(ids, "newest_id", how="left")
        .select("line", *_LINE, student_id=used, is_newest_id=used == col("newest_id"))
    )
