"""Whether all is well, judged from runs/ alone, so that a run under way is no obstacle."""

from datetime import UTC, datetime, timedelta

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.operations.runs.records import RunRecord
from stillhere.tasks.settings import Settings

DAY = timedelta(days=1)


def good_runs(runs: list[RunRecord]) -> list[RunRecord]:
    """The runs and backfills that published, oldest first."""
    return [
        run
        for run in runs
        if run.command in ("run", "backfill") and run.status in ("succeeded", "held")
    ]


def has_last_night(settings: Settings, runs: list[RunRecord], now: datetime) -> bool:
    """Whether yesterday is published or, until that is due, the night before ran on time."""
    yesterday = now.date() - DAY
    for run in good_runs(runs):
        started = run.started_at.replace(tzinfo=UTC).astimezone(now.tzinfo).date()
        was_on_time = run.as_of == yesterday - DAY and started == yesterday
        if (run.as_of and run.as_of >= yesterday) or (
            was_on_time and now.time() < settings.schedule.due_by
        ):
            return True
    return False


def open_problems(runs: list[RunRecord]) -> list[Finding]:
    """What the newest published date found, and whatever has failed or come late since."""
    good = good_runs(runs)
    if not good:
        return [*runs[-1].problems] if runs else []
    newest = max(reversed(good), key=lambda run: str(run.as_of))
    problems = [
        problem
        for problem in newest.problems
        if problem.check_name != "late_data" and problem.as_of in (None, newest.as_of)
    ]
    problems += [problem for problem in good[-1].problems if problem.check_name == "late_data"]
    since = [run for run in runs if run.run_id > good[-1].run_id]
    return problems + [p for run in since for p in run.problems if p.status == "failed"]
