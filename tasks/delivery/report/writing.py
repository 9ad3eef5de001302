"""What every page of one report is written from."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl

from stillhere.tasks.advising.pages import Page
from stillhere.tasks.delivery.report import folders, pages
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.delivery.report.students import Students
from stillhere.tasks.delivery.report.students.contacts import FOLLOWED_DAYS
from stillhere.tasks.delivery.report.students.rows import TRAIT_NAMES
from stillhere.tasks.outreach.rule import QUIET_DAYS


@dataclass(frozen=True)
class Writing:
    root: Path
    as_of: date
    # The row of outreach_weeks for the lists in force.
    week: SimpleNamespace | None
    status: Status
    students: Students
    # The enrolments that have a row in the tables of students.
    current: pl.DataFrame
    # The running courses, with their totals.
    courses: pl.DataFrame
    crm_url: str | None
    written: list[Page] = field(default_factory=list)

    def folder(self, path: str, *assets: str) -> Path:
        """A new folder that works alone, with the report's assets in it."""
        folder = self.root / path
        folder.mkdir(parents=True)
        for name in ("report.css", "report.js", *assets):
            folders.link(self.root / name, folder)
        return folder

    def page(self, folder: Path, template: str, status: Status, **values: Any) -> None:
        """Write a folder's index.html, which has a table of students."""
        facts = {
            "as_of": str(self.as_of),
            "last_run": str(status.last_run),
            "listed_on": self.week and str(self.week.as_of),
            "held": {course: str(day) for course, day in status.held.items()},
            "traits": TRAIT_NAMES,
            "quiet_days": QUIET_DAYS,
            "followed_days": FOLLOWED_DAYS,
            "crm_url": self.crm_url,
        }
        pages.write_page(
            folder / "index.html",
            template,
            as_of=self.as_of,
            week=self.week,
            status=status,
            facts=facts,
            **values,
        )


def members(rows: pl.DataFrame, page: str) -> dict[str, tuple[dict[str, int], list[str]]]:
    """For each value of the column `page`, a `Page`'s students and those waiting."""
    groups = rows.group_by(page).agg(
        "student_id", "file", waiting=pl.col("student_id").filter("waiting")
    )
    return {
        name: (dict(zip(students, files, strict=True)), waiting)
        for name, students, files, waiting in groups.iter_rows()
    }
