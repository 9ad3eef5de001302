"""A page for each running course, in a folder that can be shared alone."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import compress

import polars as pl

from stillhere.tasks.advising.pages import BETWEEN_RECORDS, Page, write_records
from stillhere.tasks.advising.staff import LECTURER
from stillhere.tasks.delivery.report import pages
from stillhere.tasks.delivery.report.charts import Axis, Chart, Columns, layer, plain
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import records, rows
from stillhere.tasks.delivery.report.writing import Writing, members

# Below this many students, a course's own data say little.
SMALL_CLASS = 30


def write(writing: Writing, published: Published) -> None:
    courses = writing.courses
    calendars = courses.select("course_id", "start_date", "break_days", "gap_days", "scored_on")
    scored = calendars.drop_nulls("scored_on")
    weeks = _by_course(published.rows("weekly_activity", scored=scored))
    curves = _by_course(published.rows("curves"))
    forecasts = _by_course(published.rows("forecasts"))
    current = rows.for_lecturers(writing.current)
    tables, students = rows.as_json(current, "course_id"), members(current, "course_id")
    classes = records.by_course(writing.students).group_by("course_id")
    files = dict(classes.agg(pl.col("record").str.join(BETWEEN_RECORDS)).iter_rows())
    for course in pages.records(courses):
        course_id = course.course_id
        place = f"courses/{course.folder}/"
        folder = writing.folder(place, "charts.js")
        write_records(folder, 0, files.get(course_id, ""))
        own, _ = students.get(course_id, ({}, []))
        writing.written.append(Page(LECTURER, course_id, place, [], own, []))
        writing.page(
            folder,
            "course.html",
            writing.status.within({course_id}),
            course=course,
            is_small=0 < course.scored < SMALL_CLASS,
            rows=tables.get(course_id),
            activity=list(_activity_charts(weeks[course_id])),
            withdrawal=[
                *_forecast_charts(forecasts[course_id]),
                *_curve_charts(curves[course_id], course.fitted_to),
            ],
        )


def _by_course(table: pl.DataFrame) -> dict[str, Columns]:
    """Plain lists, since even a small step in polars adds up over hundreds of courses."""
    courses = plain(table).group_by("course_id").agg(pl.all()).iter_rows(named=True)
    empty: Columns = {name: [] for name in table.columns}
    return defaultdict(lambda: empty, {course["course_id"]: course for course in courses})


def _split(columns: Columns, flag: str, by: str) -> tuple[Columns, Columns]:
    """The rows without a flag, and those with it. A layer drops those whose `by` is blanked."""
    pairs = list(zip(columns[by], columns[flag], strict=True))
    return (
        columns | {by: [None if is_set else value for value, is_set in pairs]},
        columns | {by: [value if is_set else None for value, is_set in pairs]},
    )


def _day(iso: str) -> str:
    return pages.day(date.fromisoformat(iso))


def _activity_charts(weeks: Columns) -> Iterator[Chart]:
    if not any(weeks["clicks"]):
        return
    whole, partial = _split(weeks, "has_gap", "week_end")
    teaching, breaks = _split(whole, "is_break", "week_end")
    gaps = [_day(end) for end in partial["week_end"] if end]
    lacking = f" Data are missing for days in the week{'s' * (len(gaps) > 1)} ending "
    views = [
        ("Active students", "students", "Those with a click, including any who have since left."),
        ("Clicks", "clicks", "All clicks by students. The first week may be a short one."),
    ]
    for name, column, caption in views:
        yield Chart(
            f"{name} each week",
            caption + (f"{lacking}{pages.series(gaps)}." if gaps else ""),
            Axis("Week ending", "date"),
            Axis(name, "count", start=0),
            [
                layer("bars", "Teaching week", teaching, x="week_end", y=column),
                layer("bars", "Break", breaks, "second", x="week_end", y=column),
                layer("bars", "Data missing", partial, "fourth", x="week_end", y=column),
            ],
        )


def _forecast_charts(weeks: Columns) -> Iterator[Chart]:
    if not weeks["week_start"]:
        return
    last = {name: values[-1] for name, values in weeks.items()}
    peaks = [_day(start) for start in compress(weeks["week_start"], weeks["is_peak"])]
    week = Axis("Week beginning", "date")
    yield Chart(
        "Withdrawals expected each week",
        f"The rate should be highest in the week{'s' * (len(peaks) > 1)} of {pages.series(peaks)}."
        if peaks
        else "",
        week,
        Axis("Students", "count", start=0),
        [
            layer("bars", "Expected", weeks, x="week_start", y="expected"),
            layer(
                "whiskers",
                "90% range",
                weeks,
                x="week_start",
                low="expected_low",
                high="expected_high",
            ),
        ],
    )
    yield Chart(
        "Withdrawals expected in all",
        f"About {last['cumulative']:,.0f} between {_day(last['as_of'])} and the course's end, "
        f"and probably from {last['cumulative_low']:,} to {last['cumulative_high']:,}.",
        week,
        Axis("Students", "count", start=0),
        [
            layer("line", "Expected", weeks, x="week_start", y="cumulative"),
            layer(
                "band",
                "90% range",
                weeks,
                x="week_start",
                low="cumulative_low",
                high="cumulative_high",
            ),
        ],
    )


def _curve_charts(days: Columns, fitted_to: str | None) -> Iterator[Chart]:
    if not any(days["hazard"] + days["observed_hazard"]):
        return
    past, future = _split(days, "is_forecast", "date")
    fitted = "Fitted" if fitted_to == "course" else "Pooled, and scaled to this course"
    has_forecast = any(compress(days["survival"], days["is_forecast"]))
    yield Chart(
        "Share of the class still enrolled",
        f"The survival curve, so far{' and to the end of the course' * has_forecast}.",
        Axis("Date", "date"),
        Axis("Still enrolled", "percent"),
        [
            layer("line", fitted, past, x="date", y="survival"),
            layer("line", "Forecast", future, "third", x="date", y="survival"),
            layer("band", "90% range", days, x="date", low="survival_low", high="survival_high"),
            layer("step", "Observed (Kaplan-Meier)", days, "second", x="date", y="kaplan_meier"),
        ],
    )
    yield Chart(
        "Chance of withdrawing on each day",
        "Hazard: of the students still enrolled, the share who leave in a day.",
        Axis("Date", "date"),
        Axis("Leaving per day", "percent", start=0),
        [
            layer("line", fitted, past, x="date", y="hazard"),
            layer("line", "Forecast", future, "third", x="date", y="hazard"),
            layer("band", "90% range", days, x="date", low="hazard_low", high="hazard_high"),
            layer("points", "Observed, by week", days, "second", x="date", y="observed_hazard"),
        ],
    )
