"""Holding the courses whose feed has stopped, since they would show every student as gone."""

from datetime import date

from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.context import Context
from stillhere.tasks.ingest.acceptances import is_accepted

CHECK = "freshness"
STALE_EXTRACT_DAYS = 14


def held_courses(ctx: Context, as_of: date, course_ids: list[str]) -> set[str]:
    """Which of these running courses must wait for data as of a date."""
    wait_days = ctx.settings.validation.gap_wait_days
    held: set[str] = set()
    for source, since, until, courses in ctx.db.query(
        "core/held_courses", as_of=as_of, wait_days=wait_days, course_ids=course_ids
    ).rows():
        fault = f"has had no event by anyone {f'since {since}' if since else 'at all'}"
        if until:
            fault = f"has no event by anyone between {since} and {until}"
        status: Status = "accepted" if is_accepted(ctx.db, CHECK, source, as_of) else "held"
        outcome = "is scored with the silent days left out, as an operator accepted."
        if status == "held":
            held.update(courses)
            outcome = (
                "is held. Mend the feed and run again, or score without those days by "
                f"`stillhere accept {CHECK} --as-of {as_of}`."
            )
        for course_id in courses:
            message = f"Source {source} {fault}, so {course_id} {outcome}"
            ctx.report(Finding(CHECK, status, message, source, course_id, as_of=as_of))
    return held


def report_ages(ctx: Context, as_of: date) -> None:
    """Say how recent each source is. Its age alone holds nothing."""
    for source, what, newest in ctx.db.query("core/source_ages", as_of=as_of).rows():
        if source not in ctx.settings.sources:
            continue
        age = (as_of - newest).days
        status: Status = (
            "warning" if age > (STALE_EXTRACT_DAYS if what == "extract" else 1) else "passed"
        )
        message = f"The newest {what} of source {source} by {as_of} is from {newest}."
        ctx.report(Finding(f"newest_{what}", status, message, source, rows=age, as_of=as_of))
