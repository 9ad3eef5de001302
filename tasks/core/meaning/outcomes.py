"""How each term's students fared, by the registrar's account."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.base.questions import toml_key, toml_line
from stillhere.tasks.context import Context
from stillhere.tasks.core.meaning.measure import Measure, Reading

# Among fewer students than these, anything can happen.
LEAST_ALIKE, LEAST_CLASS, LEAST_STUDENTS, LEAST_RESULTS, LEAST_WITHOUT_A_FAIL = 5, 8, 10, 15, 100
# By then a course's results are in, however few of them were understood.
_ALL_MARKED = timedelta(days=60)
# So many of a term's largest courses show which way its results run.
_SAMPLE = 20
_REMEDY = "Correct grades, pass_mark, best_mark or columns under {}."
GRADED = ("result", "grade", "mark", "gpa")


def measures(ctx: Context, as_of: date) -> Iterator[Measure]:
    # Failures are often entered first, so a course counts once most of its results are in.
    results, end = col("passed") + col("failed"), col("end_date")
    is_marked = (end <= as_of) & (results > 0)
    is_marked &= (2 * results >= col("stayed")) | (end <= as_of - _ALL_MARKED)
    for name, source in ctx.settings.sources.items():
        if not source.registrar:
            continue
        reading = Reading.of(ctx, name)
        courses = ctx.db.query(
            "core/meaning/courses",
            source=name,
            as_of=as_of,
            known_words=source.known_grades,
            results_lag_days=ctx.settings.results_lag_days,
        ).fill_null(0)
        terms = courses.group_by("term", maintain_order=True).agg(
            col("listed", "stayed", "withdrew", "dated", "joined_late").sum(),
            col("waiting", "dropped_late", "unknown_grades").sum(),
            col("passed", "failed").filter(is_marked).sum(),
            col("passing_grades").max(),
            marked=col("stayed").filter(is_marked).sum(),
            marked_courses=is_marked.sum(),
        )
        for term in terms.iter_rows(named=True):
            yield from _results(reading, term)
            yield from _comings_and_goings(reading, term)
        yield from _early_results(reading, courses)
        yield from _letters(ctx, reading, as_of)
        yield from _direction(ctx, reading, courses.filter(is_marked), as_of)


def _results(reading: Reading, term: dict[str, Any]) -> Iterator[Measure]:
    name, passed, failed = term["term"], term["passed"], term["failed"]
    about, column = (reading.source, name), reading.column(*GRADED)
    remedy = _REMEDY.format(reading.table)
    if (unknown := term["unknown_grades"]) >= LEAST_ALIKE:
        message = (
            f"In the term {name}, {unknown:,} students have a grade with no meaning, beside "
            f"{passed:,} who passed and {failed:,} who failed, by {column}. Probably a common "
            "grade is not mapped, or it is the wrong column. Add the lines for grades that "
            f"`stillhere check` prints, or correct columns under {reading.table}."
        )
        share = unknown / (unknown + passed + failed)
        yield Measure("grades_without_meaning", *about, share, message)
    if passed + failed >= LEAST_RESULTS or (not passed and term["marked"] >= LEAST_STUDENTS):
        message = (
            f"In the term {name}, {passed:,} passed and {failed:,} failed, by {column}. Probably "
            f"a grade that passes is not read as one, or the marks have another scale. {remedy}"
        )
        yield Measure("few_passed", *about, passed / (passed + failed), message)
    # Everybody may well pass a course or two that are graded only pass or fail.
    is_graded = term["passing_grades"] > 2 or term["marked_courses"] >= LEAST_ALIKE
    if passed + failed >= LEAST_WITHOUT_A_FAIL and is_graded:
        message = (
            f"In the term {name}, {passed:,} passed and nobody failed, by {column}. Probably a "
            f"grade that fails is not read as one, or the export leaves failures out. {remedy}"
        )
        yield Measure("nobody_failed", *about, failed, message)


def _letters(ctx: Context, reading: Reading, as_of: date) -> Iterator[Measure]:
    letters = ctx.db.query("core/meaning/letters", source=reading.source, as_of=as_of)
    for letter, usual, students, otherwise, read_as in letters.rows():
        if students >= LEAST_ALIKE:
            message = (
                f'The grade {letter}, in {reading.column(*GRADED)}, is read as "{read_as}" for '
                f'{otherwise:,} students, and nearly everywhere it means "{usual}". Probably its '
                f"meaning is swapped with another's. Correct grades under {reading.table}."
            )
            yield Measure("unusual_grade", reading.source, letter, otherwise / students, message)


def _direction(
    ctx: Context, reading: Reading, marked: pl.DataFrame, as_of: date
) -> Iterator[Measure]:
    """How often one who failed had been more active than a classmate who passed, last term."""
    if marked.is_empty():
        return
    term = marked["term"][0]
    sample = marked.filter(term=term).sort(-col("stayed"), "course_id").head(_SAMPLE)
    students = ctx.db.query(
        "core/meaning/activity_by_result", course_ids=sample["course_id"].to_list(), as_of=as_of
    )
    # Mann and Whitney's U, and its variance by chance, summed over the courses.
    failed = (~col("passed")).sum().cast(pl.Float64)
    pairs = failed * (pl.len() - failed)
    courses = students.group_by("course_id").agg(
        pairs=pairs,
        wins=col("active_days").rank().filter(~col("passed")).sum() - failed * (failed + 1) / 2,
        variance=pairs * (pl.len() + 1) / 12,
    )
    total, wins, variance = courses.select(col("pairs", "wins", "variance").sum()).row(0)
    if wins - total / 2 > 3 * variance**0.5:
        message = (
            f"In the term {term}, those who failed were far more active than those who passed, by "
            f"{reading.column(*GRADED)}. Probably pass and fail are swapped, or low marks are "
            f"good. {_REMEDY.format(reading.table)}"
        )
        yield Measure("results_reversed", reading.source, term, wins / total, message)


def _comings_and_goings(reading: Reading, term: dict[str, Any]) -> Iterator[Measure]:
    name, students = term["term"], term["stayed"] + term["withdrew"]
    listed = term["listed"] + term["waiting"]
    about, left = (reading.source, name), listed - term["stayed"]
    # A withdrawal that the registrar does not date gets a date from elsewhere.
    has_dates = reading.has("withdrawn_on") or not reading.headers or term["dated"] > left
    if students >= LEAST_CLASS and has_dates:
        message = (
            f"In the term {name}, {term['dated']:,} of {students:,} students have a withdrawal "
            f"date, in {reading.column('withdrawn_on')}. Probably it is the date of every row's "
            f"status. Under {reading.table}, name it in columns as status_on and not as "
            "withdrawn_on."
        )
        header = reading.headers.get("withdrawn_on")
        line = header and toml_line("columns", {"withdrawn_on": "", "status_on": header})
        yield Measure("withdrawal_dates", *about, term["dated"] / students, message, line)
    if (late := term["dropped_late"]) >= LEAST_ALIKE and not term["withdrew"]:
        message = (
            f"In the term {name}, nobody withdrew, yet {late:,} students left after the first "
            f"third of their course and count as no failure, by {reading.column('status', 'grade')}"
            '. Probably their code means "withdrawn". Correct statuses or grades under '
            f"{reading.table}."
        )
        # It is the site's rule or it is not, so one acceptance covers every term.
        yield Measure("late_drops", reading.source, "", late / (late + term["stayed"]), message)
    if listed < LEAST_STUDENTS:
        return
    # With nothing but a date to go by, the check above has said it all.
    if not has_dates or term["dated"] < left:
        message = (
            f"In the term {name}, {left:,} of {listed:,} students have withdrawn, dropped or "
            f"are waitlisted, by {reading.column('status', 'grade')}. Probably the code of those "
            "who are enrolled is read as one of these. Correct statuses, grades or columns under "
            f"{reading.table}."
        )
        yield Measure("everyone_left", *about, left / listed, message)
    message = (
        f"In the term {name}, {term['joined_late']:,} of {listed:,} students enrolled when their "
        f"course was nearly over or later, by {reading.column('enrolled_on')}. Probably it is "
        f"another date. Correct columns under {reading.table}, or the term's dates."
    )
    yield Measure("late_enrolments", *about, term["joined_late"] / listed, message)


def _early_results(reading: Reading, courses: pl.DataFrame) -> Iterator[Measure]:
    judged = courses.filter(col("stayed") >= LEAST_CLASS, col("early_results") > 0)
    for course in judged.iter_rows(named=True):
        name, early, stayed = course["course_id"], course["early_results"], course["stayed"]
        message = (
            f"{name} runs from {course['start_date']} to {course['end_date']}, yet {early:,} of "
            f"its {stayed:,} students had a final result within the first third of that, by "
            f"{reading.column(*GRADED, 'result_on')}. Probably those are running totals, or a date "
            f"is wrong. Correct columns or extract_date under {reading.table}, or give the real "
            f"dates under [courses.{toml_key(name)}]."
        )
        yield Measure("premature_results", reading.source, name, early / stayed, message)
