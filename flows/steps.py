"""The steps that score one date, which the nightly and backfill flows share."""

from collections.abc import Collection, Sequence
from datetime import date

from stillhere.flows.session import Run
from stillhere.tasks.core import scorable
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.operations.runs import backlog, issued
from stillhere.tasks.scoring import (
    deadlines,
    engagement,
    grid,
    health,
    returns,
    risk,
    rolling,
    scores,
    withdrawal,
)
from stillhere.tasks.scoring.students import with_measures
from stillhere.tasks.scoring.summary import summarise_students
from stillhere.tasks.warehouse import ledger


def score(
    run: Run, as_of: date, only: Collection[str] | None = None, after: Sequence[object] = ()
) -> list[object]:
    """Score the courses running on a date, or some of them. Call it within a transaction.

    It returns the results that later steps come `after`.
    """
    with issued.keeping(run.ctx, as_of, issued.OF_COURSES):
        return _score(run, as_of, only, after)


def _score(
    run: Run, as_of: date, only: Collection[str] | None, after: Sequence[object]
) -> list[object]:
    ctx, step = run.ctx, run.step
    running = step("freshness", backlog.running_courses, ctx, as_of, only, after=after)
    searched = step("grid", grid.update, ctx, as_of, after=after)
    priors = step("priors", engagement.fit_priors, ctx, as_of, after=after)

    enrolled = step("cohort", cohort, ctx.db, running.fresh)
    choices = step("grid choices", grid.choice_for, ctx, running.fresh, after=[searched])
    rfd = step("rfd features", rfd_features, ctx, choices)
    alive = step("engagement", engagement.score, ctx, enrolled, rfd, priors)
    intervals = step("intervals", engagement.intervals, ctx, running.fresh, alive, rfd, priors)
    students = step("features", with_measures, ctx, alive)
    withdrawals = step("withdrawal", withdrawal.forecast, ctx, as_of, students)
    risks = step("risk", risk.score, ctx, as_of, students)
    misses = step("deadlines", deadlines.score, ctx, as_of, students)
    paced = step("rolling starts", rolling.score, alive)
    results = alive, students, intervals, withdrawals, risks, misses, paced
    rows = step("scores", scores.write, ctx, running.fresh, enrolled, *results)
    summary = step("summary", summarise_students, ctx.db, as_of, after=[rows])
    compared = step("course health", health.update, ctx, as_of, running.compared, after=[rows])

    if only is None:
        scorable.require_a_fit(rows, as_of)
    backlog.note(ctx, running)
    ledger.drop_spent(ctx.db, as_of)
    run.record.count(rows)
    return [rows, compared, summary]


def score_returns(run: Run, as_of: date, *, is_last: bool, after: Sequence[object]) -> list[object]:
    """Score who will return, once the date's courses have been. Call it within a transaction."""
    with issued.keeping(run.ctx, as_of, issued.OF_RETURNS):
        scored = run.step("returns", returns.score, run.ctx, as_of, is_last, after=after)
    run.record.returning = scored.students
    return [scored]
