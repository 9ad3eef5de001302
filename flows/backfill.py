"""The backfill flow."""

from datetime import date
from pathlib import Path

from stillhere.flows.orchestration import as_task, flow  # isort: skip
from stillhere.flows import steps
from stillhere.flows.config import load_settings
from stillhere.flows.dates import backfill_dates
from stillhere.flows.outcome import conclude, notify
from stillhere.flows.session import open_run
from stillhere.tasks import outreach
from stillhere.tasks.operations.runs import ledger
from stillhere.tasks.operations.runs.journal import RunRecord
from stillhere.tasks.scoring import scores
from stillhere.tasks.warehouse import cache

# These dates' features and fits are computed together, and spread over the cluster if there is one.
DATES_AT_ONCE = 7


@flow(name="stillhere-backfill", persist_result=False, on_failure=[notify], on_crashed=[notify])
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
    with open_run(settings, "backfill", dates[-1], as_task) as run:
        ctx = run.ctx
        steps.ingest(run, dates[-1])
        with ctx.db.transaction():
            ledger.drop_outdated_cache(ctx)
            if force:
                cache.clear(ctx.db)
        todo = ledger.to_do(ctx, dates, courses, force=force)
        days = list(todo)
        for place, day in enumerate(ctx.progress(days, "Backfilling")):
            # Each date is committed by itself, so a backfill that stops resumes from there.
            with ctx.db.transaction():
                if place % DATES_AT_ONCE == 0:
                    steps.prepare(run, {d: todo[d] for d in days[place : place + DATES_AT_ONCE]})
                steps.score(run, day, only=todo[day])
                run.step("outreach", outreach.update, ctx, day, True)
        with ctx.db.transaction():
            run.step("facts", scores.refresh_facts, ctx, dates[-1])
        ledger.report_late_data(ctx)
        run.publish()
    return conclude(run.record)
