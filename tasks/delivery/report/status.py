"""How fresh the scores are, and what is wrong with the data."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from types import SimpleNamespace
from typing import Self

import polars as pl
from polars import col

from stillhere.tasks.core.freshness import NEWEST_EVENT, NEWEST_EXTRACT, STALE
from stillhere.tasks.delivery.report import pages
from stillhere.tasks.delivery.report.published import Published

_DELIVERS = {NEWEST_EVENT: "activity", NEWEST_EXTRACT: "enrolments"}


@dataclass(frozen=True)
class Status:
    last_run: date
    # Why a later run failed.
    failure: str | None
    # Each source's name, what it delivers, and the date of its newest data.
    sources: list[tuple[str, str, date]]
    # For whoever runs stillhere.
    problems: list[SimpleNamespace]
    # The running courses: those with no scores, the date of each other's last scores, and those
    # scored from a late source and what they lack.
    unscored: list[str]
    scored_on: dict[str, date]
    stale: dict[str, str]

    def within(self, courses: set[str]) -> Self:
        """What concerns these courses alone, for a folder that may be shared."""
        return replace(
            self,
            failure=None,
            problems=[problem for problem in self.problems if problem.course_id in courses],
            unscored=[course for course in self.unscored if course in courses],
            scored_on={course: day for course, day in self.scored_on.items() if course in courses},
            stale={course: lack for course, lack in self.stale.items() if course in courses},
        )

    @cached_property
    def held(self) -> dict[str, date]:
        """The courses that wait for data."""
        return {course: day for course, day in self.scored_on.items() if day < self.last_run}

    @property
    def newest_scores(self) -> date | None:
        """Before `last_run` if that night held every course."""
        return max(self.scored_on.values(), default=None)

    @property
    def is_sound(self) -> bool:
        return not (self.unscored or self.held or self.stale)


def of(published: Published, courses: pl.DataFrame, own_fault: str | None) -> Status:
    """`courses` are the running ones with their totals. `own_fault` was met in this writing."""
    findings, last_run = published.rows("findings"), published.last_run
    problems = pages.records(findings.filter(~col("status").is_in(["passed", "info"])))
    if own_fault:
        problems.append(SimpleNamespace(status="warning", course_id=None, message=own_fault))
    ages = findings.filter(col("check_name").is_in(_DELIVERS))
    courses = courses.sort("course_id")
    has_scores = col("scored") + col("with_result") > 0
    stale = findings.filter(check_name=STALE).join(courses.filter(has_scores), "course_id", "semi")
    return Status(
        last_run,
        published.rows("failure").item(),
        [
            (source, _DELIVERS[check], last_run - timedelta(age))
            for source, check, age in ages.select("source", "check_name", "rows").iter_rows()
        ],
        problems,
        courses.filter(~has_scores)["course_id"].to_list(),
        dict(courses.filter(has_scores).select("course_id", "scored_on").iter_rows()),
        dict(sorted(stale.select("course_id", "message").iter_rows())),
    )
