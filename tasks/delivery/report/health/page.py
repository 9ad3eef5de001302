"""The page itself: one for the university, and one in each faculty's folder."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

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
        "ranks_only": writing.courses["ranks_only"].any(),
        "false_alarms": FALSE_ALARMS,
        "fewest_extra": FEWEST_EXTRA,
        "settled_days": courses.SETTLED_DAYS,
        "smallest_group": returning.SMALLEST_GROUP,
        "stake": _STAKE,
    }
    enrolled = writing.current.select("course_id", "student_id", "faculty")
    concerns = set(published.rows("health/concerns", enrolled=enrolled, stake=_STAKE).iter_rows())
    places = _places(writing, forecasts)
    links = {page.name: page.folder + name for page, name in places if page.role == FACULTY}
    for page, name in places:
        faculty = page.name if page.role == FACULTY else None
        own = everyone
        if faculty is not None:
            own = [course for course in everyone if (faculty, course.row.course_id) in concerns]
            folders.link(writing.root / "charts.js", writing.root / page.folder)
        pages.write_page(
            writing.root / page.folder / name,
            "health.html",
            status=writing.status,
            faculty=faculty,
            has_students=name == FILE_NAME,
            faculties=dict(sorted(links.items())) if faculty is None else {},
            terms=returning.terms(forecasts, faculty),
            courses=courses.Selection(own),
            **shared,
        )
        yield replace(page, downloads=[*page.downloads, name])


def _places(writing: Writing, forecasts: pl.DataFrame) -> list[tuple[Page, str]]:
    """A faculty may have a forecast and no page of students, as between terms. This is then its
    index."""
    places = [(page, FILE_NAME) for page in writing.written if page.role in (HEAD, FACULTY)]
    with_page = {page.name for page, _ in places if page.role == FACULTY}
    with_forecast = set(forecasts.filter(group_by="faculty")["group_name"])
    names = folders.folder_names(with_page | with_forecast)
    for faculty in sorted(with_forecast - with_page):
        folder = f"faculties/{names[faculty]}/"
        writing.folder(folder)
        places.append((Page(FACULTY, faculty, folder, [], {}, []), "index.html"))
    return places
