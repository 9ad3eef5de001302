"""What the calendar and the order of the rows decided about a download, and whether that stands.

Most downloads need neither, and so are not read again when a term or a course gets its dates.
"""

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.moodle_logs.times import MARGIN

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

CALENDAR = "calendar under [terms] or [courses]"
# Moodle names a download like logs_MATH101-22S1_20220301-1030, and a browser may add (1).
_DOWNLOAD = re.compile(r"(?i)(logs?[_ -])?(.*?)([_ -]?(\d{8}-\d{4}|\d{4}-\d\d-\d\d))?( ?\(\d+\))?")


def course_in_name(intake: "Intake", name: str) -> str:
    """The course that a download's folder or name gives: one with dates, or else Moodle's."""
    dated, moodles = _courses_named(intake.settings, name)
    if not (course := dated or moodles):
        raise SettingsError(
            f"{name} names no course; call it logs_CODE{Path(name.removesuffix('.gz')).suffix}, "
            f"or set course_id under [sources.{intake.name}]."
        )
    if "/" in name:
        intake.assumptions.named_courses[name] = course
    return course


def note_years(intake: "Intake", courses: pl.Series) -> None:
    """The dates of these courses had no year."""
    for course in courses.drop_nulls().unique():
        intake.assumptions.calendars[course] = _dates(intake.settings, course)


def note_order(intake: "Intake", rows: pl.DataFrame, clock: pl.Series) -> None:
    """Note how the dates were read, if day and month would do either way round."""
    time = pl.col("clock").dt
    figures = pl.col("time").str.extract(r"^\W*(\d\d?)\W+\d\d?\b").cast(pl.Int8)
    rows = rows.with_columns(clock=clock, first=figures).drop_nulls(["clock", "first", "course_id"])
    if rows.is_empty() or rows.select((time.day() > 12).any()).item():
        return
    telling = rows.filter(time.day() != time.month()).unique("course_id", keep="first")
    for course, day, first in telling.select("course_id", time.date(), "first").rows():
        order = "day-first" if first == day.day else "month-first"
        intake.assumptions.doubtful_days[course] = (day, order)


def misread(intake: "Intake", date_order: str | None) -> set[str]:
    """The settings that now contradict what was decided about the stored rows."""
    settings, found = intake.settings, set[str]()
    if not (assumed := intake.before.assumptions):
        return found
    for course, (day, order) in assumed.doubtful_days.items():
        swapped = day.replace(month=day.day, day=day.month)
        if date_order not in (None, order):
            found.add("date_order")
        elif not date_order and swapped <= intake.today:
            start, end = _dates(settings, course)
            near = [start and end and start - MARGIN <= d <= end + MARGIN for d in (day, swapped)]
            if near == [False, True]:
                found.add(CALENDAR)
    # Dates that are taken out of the settings contradict nothing.
    for course, dates in assumed.calendars.items():
        if _dates(settings, course) not in (dates, (None, None)):
            found.add(CALENDAR)
    for name, course in assumed.named_courses.items():
        dated, _ = _courses_named(settings, name)
        if dated and dated != course:
            found.add(CALENDAR)
    return found


def _dates(settings: Settings, course: str) -> tuple[date | None, date | None]:
    calendar = settings.declared_calendar(course)
    return calendar.start, calendar.end


def _courses_named(settings: Settings, name: str) -> tuple[str | None, str | None]:
    path = Path(name.removesuffix(".gz"))
    parts = _DOWNLOAD.fullmatch(path.stem)
    assert parts
    dated = (code for code in (*path.parts[:-1], parts[2]) if _dates(settings, code)[0])
    return next(dated, None), parts[2] if parts[1] and re.search(r"[^\W\d_]", parts[2]) else None
