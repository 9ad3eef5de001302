"""The backfill flow."""

from datetime import date
from pathlib import Path

from stillhere.flows import steps
from stillhere.flows.config import load_settings
from stillhere.flows.dates import backfill_dates, today
from stillhere.flows.ingest import ingest
from stillhere.flows.orchestration import ProgressBar, as_task, conclude, flow
from stillhere.flows.progress import Tracker
from stillhere.flows.session import open_run
from stillhere.tasks import outreach
from stillhere.tasks.base import suites
from stillhere.tasks.core import funnel
from stillhere.tasks.delivery import facts
from stillhere.tasks.operations.runs import backlog
from stillhere.tasks.operations.runs.records import RunRecord
from stillhere.tasks.warehouse import ledger, results


@flow(name="stillhere-backfill")
def backfill(
    config: Path,
    first: date,
    last: date,
    every: int = 1,
    courses: list[str] | None = None,
    force: bool = False,
) -> RunRecord:
    """Ingest once, then score each date as a run for that date would.

    Args:
        config: The settings file.
        first: The first date to score.
        last: The last date to score.
        every: Days from one date to the next.
        courses: Score only these courses.
        force: Compute everything again, even where nothing has changed.
    """
    settings = load_settings(config)
    dates = backfill_dates(settings, first, last, every)
    suites.prepare()
    tracker = Tracker(ProgressBar())
    with open_run(settings, "backfill", dates[-1], as_task, tracker=tracker) as run:
        ctx, step = run.ctx, run.step
        loaded = ingest(run, dates[-1], today(settings))
        step("funnel", funnel.report, ctx, dates[-1], after=[loaded])
        if force:
            ledger.outdate(ctx.db, results.SCORING)
        scored: list[object] = []
        for wanted in tracker(backlog.to_do(ctx, dates, courses), "Backfilling", least=1):
            # Each set of dates is committed by itself, so a backfill that stops resumes from there.
            with ctx.db.transaction():
                scored += steps.score(run, wanted, after=[loaded])
        for day in ctx.progress(dates, "Scoring returns"):
            with ctx.db.transaction():
                scored += steps.score_returns(
                    run, day, is_last=day == dates[-1], after=[loaded, *scored[-1:]]
                )
        with ctx.db.transaction():
            listed = step("outreach", outreach.replay, ctx, dates, after=[loaded, *scored])
            recorded = step("facts", facts.refresh, ctx, dates[-1], after=[loaded])
        backlog.report_late_data(ctx)
        run.publish(after=[*scored, listed, recorded])
    return conclude(run.record)
