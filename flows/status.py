"""The state of things, for a person or a monitor."""

from dataclasses import asdict
from typing import Any

from stillhere.flows.console import console, print_table
from stillhere.flows.dates import local_now
from stillhere.flows.summary import problem_lines
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.core import freshness
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.operations.runs import health, records
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse.lock import writer_is_active

SHOWN_RUNS = 7


def gather(settings: Settings) -> dict[str, Any]:
    runs = records.read(settings)
    if not writer_is_active(settings):
        for run in runs:
            run.status = "interrupted" if run.status == "running" else run.status
    good, problems = health.good_runs(runs), health.open_problems(runs)
    problems += [
        Finding("run_record", "warning", f"{file} is damaged, so that run is left out; delete it.")
        for file in records.damaged(settings)
    ]
    held = sorted({str(problem.course_id) for problem in problems if problem.status == "held"})
    late = sorted({str(p.source) for p in problems if p.check_name in freshness.CHECKS})
    newest = max((run.as_of for run in good if run.as_of), default=None)

    faults = []
    try:
        integrity.refuse_if_lost(settings)
    except StillhereError as error:
        faults.append(str(error))
    if not health.has_last_night(settings, runs, local_now(settings)):
        faults.append(
            f"Last night has no good run; the newest published date is {newest or 'none'}."
        )
    if held:
        faults.append(f"{len(held):,} running courses are held, such as {held[0]}.")
    return {
        "ok": not faults,
        "faults": faults,
        "newest_as_of": newest,
        "held_courses": held,
        "late_sources": late,
        "watermarks": good[-1].watermarks if good else {},
        "runs": [run.model_dump(exclude={"problems"}) for run in reversed(runs[-SHOWN_RUNS:])],
        "problems": [asdict(problem) for problem in problems],
    }


def show(status: dict[str, Any]) -> None:
    if runs := status["runs"]:
        print_table(
            ["Started (UTC)", "Command", "As of", "Status", "Students"],
            [
                (
                    f"{r['started_at']:%Y-%m-%d %H:%M}",
                    r["command"],
                    r["as_of"],
                    r["status"],
                    r["students"],
                )
                for r in runs
            ],
        )
        console.print()
        if runs[0]["status"] == "failed":
            console.print(f"The last run failed: {runs[0]['message']}")
    for source, watermark in status["watermarks"].items():
        console.print(f"Source {source} reaches {watermark}.")
    for line in problem_lines([Finding(**problem) for problem in status["problems"]]):
        console.print(line)
    if status["ok"]:
        verdict = "All is well."
        if late := ", ".join(status["late_sources"]):
            verdict = f"The scores rest on old data from: {late}."
        elif runs[0]["status"] == "failed":
            verdict = "The output from before that run stands."
        console.print(f"{verdict} The newest published date is {status['newest_as_of']}.")
