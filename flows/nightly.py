"""The nightly flow."""

from datetime import date
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.dates import as_of_or_yesterday, today
from stillhere.flows.ingest import ingest
from stillhere.flows.orchestration import ProgressBar, as_task, conclude, flow
from stillhere.flows.progress import Tracker
from stillhere.flows.session import open_run
from stillhere.flows.steps import score, score_returns
from stillhere.tasks import messages, outreach
from stillhere.tasks.base import suites
from stillhere.tasks.core import funnel
from stillhere.tasks.delivery import facts, report
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.operations.runs import backlog, issued
from stillhere.tasks.operations.runs.records import RunRecord


@flow(name="stillhere-nightly")
def nightly(config: Path, as_of: date | None = None, scheduled: bool = False) -> RunRecord:
    """Ingest, score every running course as of a date, and publish.

    Args:
        config: The settings file.
        as_of: The date to score. The default is yesterday.
        scheduled: Queue behind another writer, and make up the nights that were missed.
    """
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    suites.prepare()
    tracker = Tracker(ProgressBar())
    with open_run(settings, "run", as_of, as_task, patient=scheduled, tracker=tracker) as run:
        ctx, step = run.ctx, run.step
        loaded = ingest(run, as_of, today(settings))
        step("funnel", funnel.report, ctx, as_of, after=[loaded])
        with ctx.db.transaction():
            kept = step("retention", retention.apply, ctx, as_of, after=[loaded])
            earlier = backlog.to_catch_up(ctx, as_of, missed_nights=scheduled)
            scored = []
            for day, courses in {**earlier, as_of: None}.items():
                scored += score(run, {day: courses}, after=[kept])
                scored += score_returns(run, day, is_last=day == as_of, after=scored)
                issued.note(ctx, day)
            settled = step("sent messages", messages.settle, ctx, after=[kept])
            listed = step("outreach", outreach.update, ctx, as_of, after=[*scored, settled])
            chosen = step("messages", messages.choose, ctx, as_of, listed)
            recorded = step("facts", facts.refresh, ctx, as_of, after=[kept])
        backlog.report_late_data(ctx)
        published = run.publish(after=[*scored, chosen, recorded])
        step("report", report.write, settings, as_of, ctx.db, after=[published])
    return conclude(run.record)
