"""Telling a person how a run went."""

from collections import defaultdict
from collections.abc import Callable

from stillhere.flows.console import console
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.operations.runs.journal import RunRecord
from stillhere.tasks.settings import Settings

SHOWN_PER_CHECK = 3


class CoursesHeld(StillhereError):
    """The run published, but some courses are waiting for data."""

    def __init__(self, record: RunRecord) -> None:
        super().__init__(record.message)
        self.record = record


def headline(record: RunRecord) -> str:
    if record.command == "backfill":
        if record.students is None:
            return f"Every date up to {record.as_of} was already up to date."
        return f"Wrote {record.students:,} scores on the dates up to {record.as_of}."
    if record.students:
        courses = f"{record.courses:,} course{'s' * (record.courses != 1)}"
        return f"Scored {record.students:,} students in {courses} as of {record.as_of}."
    if any(
        problem.course_id for problem in record.problems if problem.check_name != "course_dates"
    ):
        return f"No student could be scored as of {record.as_of}."
    return f"No course is running on {record.as_of}, or none has students. The sources were read."


def problem_lines(problems: list[Finding]) -> list[str]:
    """The first few findings of each check."""
    by_check = defaultdict(list)
    for problem in problems:
        by_check[problem.status, problem.check_name].append(problem.message)
    lines = []
    for (status, check), messages in by_check.items():
        lines += [f"{status}: {message}" for message in messages[:SHOWN_PER_CHECK]]
        if len(messages) > SHOWN_PER_CHECK:
            lines.append(
                f"{status}: {len(messages) - SHOWN_PER_CHECK:,} more of the check {check}."
            )
    return lines


def print_summary(settings: Settings, record: RunRecord) -> None:
    console.print(headline(record))
    for line in problem_lines([p for p in record.problems if p.status != "held"]):
        console.print(line)
    console.print(f"Tables: {settings.published_dir / 'stillhere.duckdb'}")
    if (page := settings.reports_dir / str(record.as_of) / "index.html").exists():
        console.print(f"Report: {page}")


def summarise(settings: Settings, run_flow: Callable[[], RunRecord]) -> None:
    """Run a flow and print how it went, also where it held some courses and published the rest."""
    try:
        print_summary(settings, run_flow())
    except CoursesHeld as held:
        print_summary(settings, held.record)
        raise
