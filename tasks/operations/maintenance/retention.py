"""Deleting the students' rows of courses that ended long ago.

A course goes whole. Half of its history would look to the models like a class that fell silent.
"""

from datetime import date, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core import activity
from stillhere.tasks.core.build import build_without_news
from stillhere.tasks.scoring import grid
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.warehouse import Warehouse, contents, digests, ledger, results
from stillhere.tasks.warehouse.state import recall, remember

CHECK = "retention"
_NOTICES = "retention_notices"


def apply(ctx: Context, as_of: date) -> None:
    """Announce the courses that will soon be deleted, and delete those whose notice has run out.

    The notice is never skipped, so a slip in keep_days cannot destroy the only copy overnight.
    """
    policy = ctx.settings.retention
    if policy.keep_days is None:
        remember(ctx.db, _NOTICES, {})
        return
    keep, notice = timedelta(policy.keep_days), timedelta(policy.notice_days)
    announced, notices, due = recall(ctx.db, _NOTICES, {}), {}, []
    for course_id, end_date, students in ended_before(ctx.db, as_of - keep + notice).rows():
        since = announced.get(course_id, as_of.isoformat())
        due_on = max(end_date + keep + timedelta(1), date.fromisoformat(since) + notice)
        if due_on <= as_of:
            due.append(course_id)
            message = f"The students' rows of {course_id} were deleted, as past retention."
        else:
            notices[course_id] = since
            message = (
                f"The students' rows of {course_id} will be deleted by the run for {due_on}. "
                "To keep them, raise keep_days under [retention]."
            )
        ctx.report(
            Finding(
                CHECK,
                "info" if due_on <= as_of else "warning",
                message,
                course_id=course_id,
                rows=students,
                as_of=as_of,
            )
        )
    remember(ctx.db, _NOTICES, notices)
    if due:
        expired = ended_before(ctx.db, as_of - keep).filter(pl.col("course_id").is_in(due))
        _delete_tonight(ctx, expired, as_of, as_of - keep)


def _delete_tonight(ctx: Context, expired: pl.DataFrame, as_of: date, cutoff: date) -> None:
    """The pass-or-fail models and the grid's choices stand until they are next learnt anyway."""

    def learnt_from() -> list[str]:
        return [Past.known_by(ctx, as_of).digest, grid.digest_on(ctx, as_of)]

    before = learnt_from()
    prune(ctx.db, expired, cutoff)
    activity.note_events(ctx, activity.reassignments_of(ctx))
    build_without_news(ctx)
    learnt = [results.RISK_MODELS, results.GRID_CHOICES, results.PUBLISHED_GRID]
    ledger.let_stand(ctx.db, learnt, before, learnt_from())


def ended_before(db: Warehouse, cutoff: date) -> pl.DataFrame:
    return db.query("maintenance/ageing_courses", cutoff=cutoff)


def prune(db: Warehouse, expired: pl.DataFrame, cutoff: date) -> None:
    """Delete some courses that ended before the cutoff. Their published aggregates stay.

    What earlier dates worked out for the other courses stays too, as it was true on those dates.
    """
    db.execute("maintenance/prune", expired=expired, cutoff=cutoff)
    db.execute("ingest/drop_pruned_courses", layer="history")
    with digests.carried_over(db):
        for table, columns in contents.tables(db, cached=True).items():
            is_core = table.startswith(("main.", "cache.")) and table != "main.pruned_courses"
            if "course_id" in columns and (is_core or "student_id" in columns):
                db.delete(table, expired.select("course_id"))
    db.delete("ledger", expired.select(part="course_id"))
    ledger.outdate(db, results.SCORES)
