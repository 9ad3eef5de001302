"""The steps that score dates, which the nightly and backfill flows share."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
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

# The courses to score on each date, where None means all that are running.
Wanted = Mapping[date, Collection[str] | None]


def score(run: Run, wanted: Wanted, after: Sequence[object] = ()) -> list[object]:
    """Score some dates' courses together. Call it within a transaction.

    It returns the results that later steps come `after`.
    """
    with ExitStack() as kept:
        for as_of in wanted:
            kept.enter_context(issued.keeping(run.ctx, as_of, issued.OF_COURSES))
        return _score(run, wanted, after)


def _score(run: Run, wanted: Wanted, after: Sequence[object]) -> list[object]:
    ctx, step, dates = run.ctx, run.step, sorted(wanted)
    running = step("freshness", backlog.running_on_each, ctx, wanted, after=after)
    searched = step("grid", grid.update, ctx, dates[-1], after=after)
    priors = step("priors", engagement.fit_priors, ctx, dates[-1], after=after)

    enrolled = step("cohort", cohort, ctx.db, running.fresh)
    choices = step("grid choices", grid.choice_for, ctx, running.fresh, after=[searched])
    rfd = step("rfd features", rfd_features, ctx, choices)
    alive = step("engagement", engagement.score, ctx, enrolled, rfd, priors)
    drawing = step("draws", engagement.draw, ctx, alive, rfd, priors)
    counting = step("course counts", health.count, ctx, running.compared)
    # These shares of the time are roughly those of a backfill of OULAD.
    run.tracker.partway(0.1)
    students = step("features", with_measures, ctx, alive)
    run.tracker.partway(0.2)
    withdrawals = step("withdrawal", withdrawal.forecast, ctx, dates, students)
    run.tracker.partway(0.35)
    risks = step("risk", risk.score, ctx, students)
    run.tracker.partway(0.75)
    misses = step("deadlines", deadlines.score, ctx, students)
    paced = step("rolling starts", rolling.score, alive)
    intervals = step("intervals", engagement.intervals, ctx, running.fresh, alive, drawing)
    results = alive, students, intervals, withdrawals, risks, misses, paced
    rows = step("scores", scores.write, ctx, running.fresh, enrolled, *results)
    run.tracker.partway(0.85)
    summary = step("summary", summarise_students, ctx, dates, after=[rows])
    compared = step("course health", health.update, ctx, running.compared, counting, after=[rows])

    for as_of in dates:
        if wanted[as_of] is None:
            scorable.require_a_fit(rows.filter(as_of=as_of), as_of)
    backlog.note(ctx, running)
    ledger.drop_spent(ctx.db, dates[-1])
    run.record.count(rows)
    return [rows, compared, summary]


def score_returns(run: Run, as_of: date, *, is_last: bool, after: Sequence[object]) -> list[object]:
    """Score who will return, once the date's courses have been. Call it within a transaction."""
    with issued.keeping(run.ctx, as_of, issued.OF_RETURNS):
        scored = run.step("returns", returns.score, run.ctx, as_of, is_last, after=after)
    run.record.returning = scored.students
    return [scored]
