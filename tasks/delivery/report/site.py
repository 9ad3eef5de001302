"""The report for one date: the front page, the folders that can be shared, and the evidence."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb
import polars as pl

from stillhere.tasks.advising.pages import Report
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery.report import (
    course_pages,
    diagnostics,
    evidence,
    folders,
    health,
    overviews,
    pages,
    status,
    totals,
)
from stillhere.tasks.delivery.report.published import Published, reading
from stillhere.tasks.delivery.report.students import directory, load, own, rows
from stillhere.tasks.delivery.report.writing import Writing
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

_WAREHOUSE_AT_REST = "200MB"


def write(settings: Settings, as_of: date | None = None, db: Warehouse | None = None) -> Path:
    """Write reports/DATE from the published tables, and return its front page.

    With no date, it is for the last date that was run. A run gives the warehouse from which it has
    just published, where the details of finished courses are kept for the next report.
    """
    if db:
        # Lowering the limit drops the blocks that publishing read, which leaves room for the pages.
        with suppress(duckdb.OutOfMemoryException):
            db.run("SET memory_limit = $limit", limit=_WAREHOUSE_AT_REST)
        db.run("SET memory_limit = $limit", limit=settings.warehouse.memory_limit)
    try:
        with (
            folders.locked(settings),
            reading(settings, as_of) as published,
            folders.replacing(settings, published.as_of) as folder,
        ):
            _write_pages(settings, published, folder, db)
            folders.note_titles(settings, folder, has_titles=published.rows("has_titles").item())
    except OSError as error:
        raise StillhereError(
            f"The report could not be written in {settings.reports_dir} ({error.strerror}). "
            "Put that right, then run `stillhere report`."
        ) from None
    return settings.reports_dir / str(published.as_of) / "index.html"


def check(settings: Settings) -> None:
    """Raise an error if the directory of names cannot be read."""
    if settings.report.directory:
        directory.read(settings.report.directory)


def _write_pages(
    settings: Settings, published: Published, root: Path, db: Warehouse | None
) -> None:
    week = next(iter(pages.records(published.rows("outreach_week"))), None)
    dates = published.rows("scored_dates")
    students = load(published, dates, week.as_of if week else None, db)
    people, fault = directory.with_names(settings, students.people)
    students = replace(students, people=people)
    current = rows.current(students)
    if settings.web.students:
        own.write(settings, published, students, root)

    courses = published.rows("running_courses", weekly_dates=dates)
    names = folders.folder_names(courses["course_id"].to_list())
    courses = totals.of_courses(courses, totals.by(current, "course_id")).with_columns(
        folder=pl.col("course_id").replace_strict(names, return_dtype=pl.String)
    )
    state = status.of(published, courses, fault)
    pages.write_assets(root)
    writing = Writing(
        root, published.as_of, week, state, students, current, courses, settings.report.crm_url
    )

    unscored = int((courses["enrolments"] - courses["scored"] - courses["with_result"]).sum())
    answers = evidence.write(published, state, unscored, root / "evidence.html")
    diagnostics.write(published, state, root / "diagnostics.html")
    progress, unread = published.rows("progress"), published.rows("unread")
    # The overviews are mostly polars's work, and the courses' pages mostly Python's.
    with ThreadPoolExecutor(1) as aside:
        front = aside.submit(overviews.write, writing, answers, progress, unread)
        course_pages.write(writing, published)
        front.result()
    listed_on, week_of = (week.as_of, week.week_of) if week and not week.replayed else (None, None)
    written = {page.folder: page for page in sorted(writing.written, key=lambda page: page.folder)}
    written |= {page.folder: page for page in health.write(writing, published)}
    Report(root, published.as_of, listed_on, week_of, written).save()
