"""Noticing when there is nobody to score: in one course, or in all, which is never routine."""

from datetime import date

import polars as pl

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.context import Context
from stillhere.tasks.core import funnel
from stillhere.tasks.ingest.acceptances import is_accepted

CHECK = "nobody_scored"
EARLY_RESULTS_DAYS = 14


def awaiting_results(ctx: Context, as_of: date, course_ids: list[str]) -> list[str]:
    """Leave out the courses whose results are all in. They need no data, and so are never held."""
    settled = dict(ctx.db.query("core/settled_courses", as_of=as_of, course_ids=course_ids).rows())
    for course_id, end in settled.items():
        if (end - as_of).days > EARLY_RESULTS_DAYS:
            message = (
                f"Everybody in {course_id} has a final result, though it runs until {end}, so "
                "nobody in it is scored. If those are running totals, leave them out of the "
                f'extract. If it has finished, give its real end under [courses."{course_id}"].'
            )
            ctx.report(Finding("early_results", "warning", message, None, course_id, as_of=as_of))
    return [course_id for course_id in course_ids if course_id not in settled]


def held_courses(ctx: Context, as_of: date, course_ids: list[str]) -> set[str]:
    enrolled, on_lms, with_account = ctx.db.query("core/scorable", as_of=as_of).row(0)
    if with_account:
        return set()
    if not enrolled:
        cause = "nobody is enrolled in it. Check its roll, or exclude it under [matching]"
    elif not on_lms:
        cause = (
            "no running course with students matches one in a source of activity. Check "
            "course_pattern and crosswalk under [matching]"
        )
    else:
        cause = f"no student's id matches an account. {funnel.id_remedy(ctx, course_ids)}"
    accepted = is_accepted(ctx.db, CHECK, None, as_of)
    for course_id in course_ids:
        message = (
            f"No student could be scored as of {as_of}, though {course_id} is running: {cause}, "
            f"or let the date pass by `stillhere accept {CHECK} --as-of {as_of}`."
        )
        status: Status = "accepted" if accepted else "held"
        ctx.report(Finding(CHECK, status, message, course_id=course_id, as_of=as_of))
    return set() if accepted else set(course_ids)


def require_a_fit(scores: pl.DataFrame, as_of: date) -> None:
    statuses = set(scores["status"])
    if "not_fitted" in statuses and "scored" not in statuses:
        raise StillhereError(
            f"No student could be scored as of {as_of}, because no course's model could be fitted. "
            "The last good output stands, and `stillhere status` says why each fit failed."
        )
