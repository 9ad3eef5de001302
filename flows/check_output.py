"""What `check` prints: how the data were understood, and then what is left to settle."""

from collections import Counter

import polars as pl

from stillhere.flows.check import Rehearsal
from stillhere.flows.console import console, print_table
from stillhere.flows.summary import problem_lines
from stillhere.tasks.base.findings import EXPLANATION
from stillhere.tasks.base.questions import BLANK, Question
from stillhere.tasks.core import funnel
from stillhere.tasks.settings.calendar import NO_END
from stillhere.tasks.settings.pasting import to_paste

SHOWN_COURSES = 25
_OUTCOMES = ["courses", "passed", "failed", "withdrew", "dropped", "unknown"]


def show(result: Rehearsal, settings_text: str, *, with_rows: bool = False) -> None:
    _show_sources(result)
    if not result.terms.is_empty():
        headings = ["Term", *map(str.capitalize, _OUTCOMES)]
        rows = result.terms.select("term", *_OUTCOMES).rows()
        print_table(headings, rows, f"Outcomes, as known on {result.as_of}")
        console.print()
    if not result.courses.is_empty():
        _show_funnel(result.courses)
    if with_rows:
        _show_rows(result)
    asked = _some(result.questions)
    # The faults are printed last, as the command's error.
    elsewhere = {*map(str, result.errors), *(question.message for question in asked)}
    problems = [
        finding
        for finding in result.findings
        if finding.status in ("held", "warning", "accepted") and finding.message not in elsewhere
    ]
    if problems:
        console.print("Needs attention", style="bold")
        console.print("\n".join(problem_lines(problems)), end="\n\n")
    if examples := [each for each in result.examples if each not in (result.fault or "")]:
        console.print("What does not match", style="bold")
        console.print("\n".join(examples), end="\n\n")
    if lines := to_paste(asked, settings_text):
        console.print(f'Paste into the settings, and replace each "{BLANK}"', style="bold")
        console.print(lines, end="\n\n")
    if result.fault is None:
        found = "can be used, with the warnings above" if problems or asked else "pass every check"
        found = found if result.courses.height or result.terms.height else "hold no course to score"
        console.print(f"The settings are valid and the sources {found}. Nothing was changed.")


def last_words(result: Rehearsal) -> str:
    """The faults, without the questions that `show` has just printed."""
    sources = dict.fromkeys(f"[{question.table}]" for question in result.unanswered)
    waiting = f"A run would stop until the questions on {' and '.join(sources)} are answered."
    return "\n".join([*map(str, result.errors), *([waiting] if sources else [])])


def _some(questions: list[Question]) -> list[Question]:
    """A platform may have hundreds of courses that lack dates, and that nobody wants scored."""
    seen, kept = Counter[str](), []
    for question in questions:
        seen[question.check_name] += question.table.startswith("courses.")
        is_many = question.table.startswith("courses.") and not question.stops
        if not is_many or seen[question.check_name] <= SHOWN_COURSES:
            kept.append(question)
    return kept


def _show_sources(result: Rehearsal) -> None:
    for source, columns in result.columns.items():
        notes = [
            finding.message
            for finding in result.findings
            if finding.check_name == EXPLANATION and finding.source == source
        ]
        if columns or notes:
            console.print(f"Source {source}", style="bold")
            if columns:
                print_table(
                    ["Column", "Taken as"],
                    ((its, key.removeprefix("#")) for key, its in columns.items()),
                )
            console.print(*notes, "", sep="\n")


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


def _show_rows(result: Rehearsal) -> None:
    counts = [
        (finding.source, finding.rows, finding.message)
        for finding in result.findings
        if finding.status == "info" and finding.check_name.startswith(("rows.", "events."))
    ]
    if counts:
        print_table(["Source", "Rows", "What"], counts)
        console.print()
