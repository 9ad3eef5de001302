"""The nightly flow."""

from datetime import date
from pathlib import Path

from stillhere.flows import steps
from stillhere.flows.orchestration import as_task, flow
from stillhere.flows.session import as_of_or_yesterday, open_run
from stillhere.tasks import outreach, report, scores
from stillhere.tasks.care import retention
from stillhere.tasks.runs.journal import RunRecord
from stillhere.tasks.settings import load_settings


@flow(name="stillhere-nightly", persist_result=False)
def nightly(config: Path, as_of: date | None = None) -> RunRecord:
    """Ingest, score every running course as of a date (default yesterday), and publish."""
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    with open_run(settings, "run", as_of, as_task) as run:
        ctx = run.ctx
        steps.ingest(run, as_of)
        with ctx.db.transaction():
            scores.drop_outdated_cache(ctx)
            run.step("retention", retention.apply, ctx, as_of)
            for day, courses in scores.held_earlier(ctx, as_of).items():
                steps.score(run, day, only=courses)
            steps.score(run, as_of)
            run.step("scores", scores.refresh_facts, ctx, as_of)
            run.step("outreach", outreach.update, ctx, as_of, False)
        run.publish()
        run.step("report", report.write, settings, as_of)
    return run.record
