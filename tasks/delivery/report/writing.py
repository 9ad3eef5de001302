"""What every page of one report is written from."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl

from stillhere.tasks.delivery.report import folders, pages
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.delivery.report.students import Students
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
