"""Telling a person how a run went."""

from collections import defaultdict
from collections.abc import Callable

from stillhere.flows.console import console
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding, name_some
from stillhere.tasks.operations.runs.records import RunRecord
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
        return f"Scored {record.students:,} enrolments in {courses} as of {record.as_of}."
    if any(
        problem.course_id for problem in record.problems if problem.check_name != "course_dates"
    ):
        return f"No student could be scored as of {record.as_of}."
    return f"No course is running on {record.as_of}, or none has students. The sources were read."


def problem_lines(problems: list[Finding]) -> list[str]:
    """The first few findings of each check, each with its course."""
    by_check = defaultdict(list)
    for problem in problems:
        by_check[problem.status, problem.check_name].append(problem)
    lines = []
    for (status, check), found in by_check.items():
        for problem in found[:SHOWN_PER_CHECK]:
            is_unnamed = problem.course_id and problem.course_id not in problem.message
            course = f"{problem.course_id}: " if is_unnamed else ""
            lines.append(f"{status}: {course}{problem.message}")
        if rest := found[SHOWN_PER_CHECK:]:
            courses = name_some(problem.course_id for problem in rest if problem.course_id)
            where = f", in {courses}" if courses else ""
            lines.append(f"{status}: {len(rest):,} more of the check {check}{where}.")
    return lines


def print_summary(settings: Settings, record: RunRecord) -> None:
    if settings.has_platform or record.students:
        console.print(headline(record))
    else:
        console.print(f"Read the registrar's records as of {record.as_of}. No platform is set.")
    if record.returning:
        console.print(f"Scored {record.returning:,} students' chance of returning next term.")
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
