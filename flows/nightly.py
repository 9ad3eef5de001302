"""The nightly flow."""

from datetime import date
from pathlib import Path

from stillhere.flows.orchestration import as_task, flow  # isort: skip
from stillhere.flows import steps
from stillhere.flows.config import load_settings
from stillhere.flows.dates import as_of_or_yesterday
from stillhere.flows.outcome import conclude, notify
from stillhere.flows.session import open_run
from stillhere.tasks import outreach
from stillhere.tasks.delivery import report
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.operations.runs import ledger
from stillhere.tasks.operations.runs.journal import RunRecord
from stillhere.tasks.scoring import scores


@flow(name="stillhere-nightly", persist_result=False, on_failure=[notify], on_crashed=[notify])
def nightly(config: Path, as_of: date | None = None, scheduled: bool = False) -> RunRecord:
    """Ingest, score every running course as of a date, and publish.

    Args:
        config: The settings file.
        as_of: The date to score. The default is yesterday.
        scheduled: Queue behind another writer, and make up the nights that were missed.
    """
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    with open_run(settings, "run", as_of, as_task, patient=scheduled) as run:
        ctx = run.ctx
        steps.ingest(run, as_of)
        with ctx.db.transaction():
            ledger.drop_outdated_cache(ctx)
            run.step("retention", retention.apply, ctx, as_of)
            for day, courses in ledger.owed(ctx, as_of, catch_up=scheduled).items():
                steps.score(run, day, only=courses)
            steps.score(run, as_of)
            run.step("outreach", outreach.update, ctx, as_of, False)
            run.step("facts", scores.refresh_facts, ctx, as_of)
        ledger.report_late_data(ctx)
        run.publish()
        run.step("report", report.write, settings, as_of)
    return conclude(run.record)
