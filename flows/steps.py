"""The two halves of a night, which the nightly and backfill flows share."""

from collections.abc import Collection
from datetime import date

import polars as pl

from stillhere.flows.dates import today
from stillhere.flows.session import Run
from stillhere.tasks.core import freshness, funnel
from stillhere.tasks.core.load import load, validate
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.operations.runs import ledger
from stillhere.tasks.scoring import engagement, grid, risk, scores, withdrawal
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse import cache


def ingest(run: Run, as_of: date) -> None:
    """Read what is new, pass it through the gate, and bring the core tables up to date."""
    ctx = run.ctx
    with staging(ctx, today(ctx.settings), ctx.settings.warehouse_dir / "scratch") as staged:
        for name in ctx.settings.sources:
            run.step(f"read {name}", staged.read, name)
        run.step("validate", validate, staged, as_of)
        run.step("load", load, staged, as_of)
    run.step("funnel", funnel.report, ctx, as_of)


def prepare(run: Run, courses_by_date: ledger.CoursesByDate) -> None:
    """Fill the cache for several dates in one go, which is cheaper than a date at a time."""
    rows = [(course_id, day) for day, courses in courses_by_date.items() for course_id in courses]
    wanted = pl.DataFrame(rows, {"course_id": pl.String, "as_of": pl.Date}, orient="row")
    run.step("features", student_features, run.ctx, wanted)


def score(run: Run, as_of: date, only: Collection[str] | None = None) -> None:
    """Score the courses running on a date, or some of them. Call it within a transaction."""
    ctx = run.ctx
    running = snapshots.running(ctx.db, as_of)
    if only is not None:
        running = running.filter(pl.col("course_id").is_in(list(only)))
    if not running.is_empty():
        freshness.report_ages(ctx, as_of)
    held = freshness.held_courses(ctx, as_of, running["course_id"].to_list())
    tonight = running.filter(~pl.col("course_id").is_in(list(held)))

    enrolled = run.step("features", cohort, ctx.db, tonight)
    scores.keep_rfd(ctx, tonight, enrolled)
    run.step("grid", grid.update, ctx, as_of)
    intervals = run.step("engagement", engagement.intervals, ctx, tonight)
    students = run.step("features", student_features, ctx, tonight)
    withdrawals = run.step("withdrawal", withdrawal.forecast, ctx, as_of, students)
    risks = run.step("risk", risk.score, ctx, as_of, students)
    results = [students, intervals, withdrawals, risks]
    rows = run.step("scores", scores.write, ctx, tonight, enrolled, results)

    ledger.note(ctx, running, held)
    cache.prune(ctx.db, as_of)
    run.record.count(rows)
