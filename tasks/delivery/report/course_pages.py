"""A page for each running course, in a folder that can be shared alone."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from stillhere.tasks.delivery.report import folders, pages
from stillhere.tasks.delivery.report.charts import Axis, Chart, layer
from stillhere.tasks.delivery.report.published import Published

# Below this many students, a course's own data say little.
SMALL_CLASS = 30


def write(
    published: Published,
    courses: pl.DataFrame,
    students: pl.DataFrame,
    problems: pl.DataFrame,
    root: Path,
    assets: list[Path],
) -> None:
    scored = courses.select("course_id", "start_date", "break_days", "scored_on").drop_nulls()
    weeks = _by_course(published.rows("weekly_activity", scored=scored))
    curves = _by_course(published.rows("curves"))
    forecasts = _by_course(published.rows("forecasts"))
    classes, findings = _by_course(students), _by_course(problems)
    for course in courses.iter_rows(named=True):
        course_id = course["course_id"]
        folder = root / course["folder"]
        folder.mkdir(parents=True)
        for asset in assets:
            folders.link(asset, folder)
        pages.write_page(
            folder / "index.html",
            "course.html",
            as_of=published.as_of,
            course=course,
            is_small=0 < course["scored"] < SMALL_CLASS,
            students=pages.records(classes[course_id]),
            problems=findings[course_id]["message"].to_list(),
            activity=list(_activity_charts(weeks[course_id])),
            withdrawal=[*_forecast_charts(forecasts[course_id]), *_curve_charts(curves[course_id])],
        )


def _by_course(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = rows.partition_by("course_id", as_dict=True)
    return defaultdict(rows.clear, {key[0]: part for key, part in parts.items()})


def _activity_charts(weeks: pl.DataFrame) -> Iterator[Chart]:
    if not weeks["clicks"].sum():
        return
    teaching, breaks = weeks.filter(~weeks["is_break"]), weeks.filter(weeks["is_break"])
    views = [
        ("Active students", "students", "Those with a click, including any who have since left."),
        ("Clicks", "clicks", "All clicks by students. The first week may be a short one."),
    ]
    for name, column, caption in views:
        yield Chart(
            f"{name} each week",
            caption,
            Axis("Week ending", "date"),
            Axis(name, "count", start=0),
            [
                layer("bars", "Teaching week", teaching, x="week_end", y=column),
                layer("bars", "Break", breaks, "second", x="week_end", y=column),
            ],
        )


def _forecast_charts(weeks: pl.DataFrame) -> Iterator[Chart]:
    if weeks.is_empty():
        return
    last = weeks.row(-1, named=True)
    peaks = [pages.day(day) for day in weeks["week_start"].filter(weeks["is_peak"]).to_list()]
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
        f"About {last['cumulative']:,.0f} between {pages.day(last['as_of'])} and the course's end, "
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


def _curve_charts(days: pl.DataFrame) -> Iterator[Chart]:
    if not (days["hazard"].sum() or days["observed_hazard"].sum()):
        return
    past, future = days.filter(~days["is_forecast"]), days.filter(days["is_forecast"])
    yield Chart(
        "Share of the class still enrolled",
        "The survival curve, so far and to the end of the course.",
        Axis("Date", "date"),
        Axis("Still enrolled", "percent"),
        [
            layer("line", "Fitted", past, x="date", y="survival"),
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
            layer("line", "Fitted", past, x="date", y="hazard"),
            layer("line", "Forecast", future, "third", x="date", y="hazard"),
            layer("band", "90% range", days, x="date", low="hazard_low", high="hazard_high"),
            layer("points", "Observed, by week", days, "second", x="date", y="observed_hazard"),
        ],
    )
