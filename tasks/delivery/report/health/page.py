"""The page itself: one for the university, and one in each faculty's folder."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl
from polars import col

from stillhere.tasks.advising.pages import Page
from stillhere.tasks.advising.staff import FACULTY, HEAD
from stillhere.tasks.delivery.report import folders, pages
from stillhere.tasks.delivery.report.health import courses, returning
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.writing import Writing
from stillhere.tasks.scoring.health.flags import FALSE_ALARMS, FEWEST_EXTRA

FILE_NAME = "health.html"
# A course concerns the faculty with most of its students, and any other with this many.
_STAKE = 10


def write(writing: Writing, published: Published) -> Iterator[Page]:
    """Write it beside each page that is a head's or a dean's, and give those with it added."""
    running = writing.courses.select("course_id", "title", "folder")
    rows = published.rows("health/courses", running=running).iter_rows(named=True)
    everyone = [courses.Course.of(row) for row in rows]
    forecasts = published.rows("health/returning")
    shared = {
        "as_of": published.as_of,
        "ranks_only": published.rows("health/ranks_only").item(),
        "false_alarms": FALSE_ALARMS,
        "fewest_extra": FEWEST_EXTRA,
        "settled_days": courses.SETTLED_DAYS,
        "smallest_group": returning.SMALLEST_GROUP,
        "stake": _STAKE,
    }
    concerns = _concerns(writing.current)
    for page in writing.written:
        if page.role not in (HEAD, FACULTY):
            continue
        faculty = page.name if page.role == FACULTY else None
        own = everyone
        if faculty is not None:
            own = [course for course in everyone if (faculty, course.row.course_id) in concerns]
            folders.link(writing.root / "charts.js", writing.root / page.folder)
        pages.write_page(
            writing.root / page.folder / FILE_NAME,
            "health.html",
            status=writing.status,
            faculty=faculty,
            terms=returning.terms(forecasts, faculty),
            courses=courses.Selection(own),
            **shared,
        )
        yield replace(page, downloads=[*page.downloads, FILE_NAME])


def _concerns(enrolments: pl.DataFrame) -> set[tuple[str, str]]:
    sizes = enrolments.drop_nulls("faculty").group_by("faculty", "course_id").len()
    is_largest = col("len") == col("len").max().over("course_id")
    return set(sizes.filter(is_largest | (col("len") >= _STAKE)).drop("len").iter_rows())
