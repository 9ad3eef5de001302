"""The report for one date: the front page, the outreach CSV, the course pages and the evidence."""

from datetime import date
from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery.report import course_pages, evidence, folders, pages
from stillhere.tasks.delivery.report.published import Published, reading
from stillhere.tasks.delivery.report.spreadsheet import write_csv
from stillhere.tasks.delivery.report.students import students_of, summarise
from stillhere.tasks.settings import Settings

KEY = ["course_id", "student_id"]


def write(settings: Settings, as_of: date | None = None) -> Path:
    """Write reports/DATE from the published tables, and return its front page.

    With no date, it is for the last date that was run.
    """
    try:
        with (
            reading(settings, as_of) as published,
            folders.replacing(settings, published.as_of) as folder,
        ):
            _write_pages(published, folder)
    except OSError as error:
        raise StillhereError(
            f"The report could not be written in {settings.reports_dir} ({error.strerror}). "
            "Put that right, then run `stillhere report`."
        ) from None
    return settings.reports_dir / str(published.as_of) / "index.html"


def _write_pages(published: Published, folder: Path) -> None:
    week = next(published.rows("outreach_week").iter_rows(named=True), None)
    listed = published.rows("outreach", issued_on=week and week["as_of"])
    courses = published.rows("running_courses")
    students = students_of(published, courses).join(
        listed.select(*KEY, listed=True), on=KEY, how="left", maintain_order="left"
    )
    names = folders.folder_names(courses["course_id"].to_list())
    courses = summarise(courses, students).with_columns(
        folder=pl.col("course_id").replace_strict(names, return_dtype=pl.String)
    )
    activity = students.select(*KEY, "strip", last_click="last_active_date")
    findings = published.rows("findings")
    problems = findings.filter(pl.col("status") != "passed")

    assets = pages.write_assets(folder)
    write_csv(listed, folder / "outreach.csv")
    course_pages.write(published, courses, students, problems, folder / "courses", assets)
    evidence.write(published, folder / "evidence.html")
    pages.write_page(
        folder / "index.html",
        "front.html",
        as_of=published.as_of,
        last_run=published.last_run,
        failure=published.rows("failure").item(),
        sources=pages.records(
            findings.filter(pl.col("check_name").str.starts_with("newest_")).with_columns(
                newest=published.last_run - pl.duration(days="rows")
            )
        ),
        problems=[pages.records(group) for group in problems.partition_by("status", "check_name")],
        students=students.filter(status="scored")["student_id"].n_unique(),
        courses=pages.records(courses),
        folders=names,
        week=week,
        listed=pages.records(listed.join(activity, on=KEY, how="left", maintain_order="left")),
    )
