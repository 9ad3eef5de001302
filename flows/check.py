"""A rehearsal of the ingest on a copy of the warehouse, so that nothing changes."""

import shutil
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from stillhere.flows.console import console, print_table
from stillhere.flows.dates import today
from stillhere.flows.ingest import ingest
from stillhere.flows.session import Steps
from stillhere.flows.summary import problem_lines
from stillhere.tasks import outreach
from stillhere.tasks.base.errors import DataError, TransientError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core import funnel
from stillhere.tasks.delivery import publish, report
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.operations.runs.backlog import running_courses
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.calendar import NO_END
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.lock import writer_lock

SHOWN_COURSES = 25


@dataclass
class Rehearsal:
    as_of: date
    findings: list[Finding]
    courses: pl.DataFrame
    fault: str | None

    def as_json(self) -> dict[str, Any]:
        totals = {step: self.courses[step].sum() for step in funnel.STEPS if step in self.courses}
        return {
            "ok": self.fault is None,
            "error": self.fault,
            "as_of": self.as_of,
            "funnel": totals,
            "courses": self.courses.to_dicts(),
            "findings": [asdict(finding) for finding in self.findings],
        }


def rehearse(settings: Settings, as_of: date) -> Rehearsal:
    result = Rehearsal(as_of, [], pl.DataFrame(), None)
    with TemporaryDirectory(prefix="stillhere-") as folder:
        copy = Path(folder) / "warehouse" / settings.warehouse_file.name
        integrity.refuse_if_lost(settings)
        if settings.warehouse_file.exists():
            with writer_lock(settings):
                integrity.verify(settings)
                shutil.copytree(settings.warehouse_dir, copy.parent)
        with Warehouse.open(copy, memory_limit=settings.warehouse.memory_limit) as db:
            ctx = Context(db, settings, findings=result.findings)
            try:
                result.courses = _check(ctx, as_of, Path(folder) / "scratch")
            except (DataError, TransientError) as error:
                result.fault = str(error)
    if result.fault is None:
        result.fault = next((f.message for f in result.findings if f.status == "held"), None)
    if result.fault is None:
        result.fault = funnel.why_nobody_matches(result.courses, result.findings, as_of)
    return result


def show(result: Rehearsal) -> None:
    """The funnel, then what needs attention, then where the rows went."""
    if not result.courses.is_empty():
        _show_funnel(result.courses)
    # The fault is printed last, as the command's error.
    problems = [
        finding
        for finding in result.findings
        if finding.status in ("held", "warning", "accepted") and finding.message != result.fault
    ]
    if problems:
        console.print("Needs attention", style="bold")
        console.print("\n".join(problem_lines(problems)), end="\n\n")
    counts = [
        (finding.source, finding.rows, finding.message)
        for finding in result.findings
        if finding.status == "info" and finding.check_name.startswith(("rows.", "events."))
    ]
    if counts:
        print_table(["Source", "Rows", "What"], counts)
        console.print()
    if result.fault is None:
        found = "can be used, with the warnings above" if problems else "pass every check"
        found = found if result.courses.height else "hold no course to score"
        console.print(f"The settings are valid and the sources {found}. Nothing was changed.")


def _show_funnel(courses: pl.DataFrame) -> None:
    latest = courses.sort("start_date", "course_id", descending=[True, False])
    end = pl.col("end_date").replace(NO_END, None)
    rows = latest.head(SHOWN_COURSES).select("course_id", "start_date", end, *funnel.STEPS)
    total = (f"All {latest.height:,}", None, None, *(latest[step].sum() for step in funnel.STEPS))
    headings = [label[0].upper() + label[1:] for label in funnel.STEPS.values()]
    print_table(["Course", "Start", "End", *headings], [*rows.rows(), total])
    if latest.height > SHOWN_COURSES:
        console.print(f"These are the {SHOWN_COURSES} latest courses; --json lists all.")
    console.print()


def _check(ctx: Context, as_of: date, scratch: Path) -> pl.DataFrame:
    outreach.check(ctx.settings)
    publish.check(ctx.settings)
    report.check(ctx.settings)
    ingest(Steps(ctx), as_of, today(ctx.settings), scratch)
    running_courses(ctx, as_of)
    return funnel.report(ctx, as_of)
