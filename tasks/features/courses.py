"""Courses as arrays, from which a class can be seen as it stood on any day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stillhere.tasks.context import Context
from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.engagement.recipes import ClassActivity
from stillhere.tasks.warehouse import Warehouse

_COURSES_IN_MEMORY = 1024


class Roster(NamedTuple):
    """Versions of enrolments, as sql/features/course_rosters.sql gives them."""

    student_id: NDArray[np.object_]
    student: Index
    known_from: Index
    known_until: Index
    enrolled_on: Index
    enrolled: Mask
    failed: Array

    def on(self, day: int) -> "Roster":
        in_force = (self.known_from <= day) & (day < self.known_until)
        return Roster._make(column[in_force] for column in self)


@dataclass(frozen=True)
class Course:
    """Days count from 0. `clicks` is by student and calendar day, and may run past a given day."""

    course_id: str
    start_date: date
    teaching_day: Index
    roster: Roster
    clicks: Index
    is_rolling: bool = False

    def day(self, when: date) -> int:
        return (when - self.start_date).days

    def anonymous(self) -> "Course":
        """With each student's number for their id, so that it can go to another machine."""
        return replace(
            self, roster=self.roster._replace(student_id=self.roster.student.astype(object))
        )

    def end_of_week(self, week: int) -> int:
        return int(np.searchsorted(self.teaching_day, 7 * week))

    def class_on(self, day: int) -> tuple[Roster, ClassActivity]:
        """The students known on that day, those who have withdrawn included, and what they did."""
        roster = self.roster.on(day)
        clicks, teaching = self.clicks[roster.student, : day + 1], self.teaching_day[: day + 1]
        if self.is_rolling:
            clicks = clicks * (np.arange(day + 1) >= roster.enrolled_on[:, None])
        starts = np.searchsorted(teaching, np.arange(1, teaching[-1] + 1))
        daily = np.maximum.reduceat(clicks, starts, axis=1)
        first_day = np.append(0, teaching)[roster.enrolled_on.clip(0, len(teaching))]
        if self.is_rolling:
            # A visit in the break in which they enrolled belongs to no day of theirs.
            daily *= np.arange(daily.shape[1]) >= first_day[:, None]
        return roster, ClassActivity(daily, clicks.sum(axis=1), first_day, not self.is_rolling)


def load(db: Warehouse, course_ids: Sequence[str], last_date: date) -> list[Course]:
    """These courses, with their clicks up to `last_date`. One with no students is left out."""
    wanted = pl.DataFrame({"course_id": course_ids}, schema={"course_id": pl.String})
    wanted = wanted.with_row_index("number").with_columns(last_date=pl.lit(last_date))
    rosters = db.query("features/course_rosters", wanted=wanted).partition_by(
        "course_id", as_dict=True
    )
    activity = db.query("features/course_clicks", wanted=wanted).partition_by(
        "number", as_dict=True
    )
    calendars = db.query("features/course_calendars", wanted=wanted)
    calendars = wanted.select("number", "course_id").join(calendars, "course_id").sort("number")
    courses = []
    for number, course_id, start_date, teaching_day, is_rolling in calendars.iter_rows():
        if (course_id,) not in rosters:
            continue
        roster = Roster(*(rosters[course_id,][name].to_numpy() for name in Roster._fields))
        clicks = np.zeros((roster.student.max() + 1, len(teaching_day)), np.int32)
        if (number,) in activity:
            student, day, count = (column.to_numpy() for column in activity[number,][:, 1:])
            listed = student < len(clicks)
            clicks[student[listed], day[listed]] = count[listed]
        courses.append(
            Course(course_id, start_date, np.array(teaching_day), roster, clicks, is_rolling)
        )
    return courses


def load_gradually(
    ctx: Context, course_ids: Sequence[str], last_date: date, label: str
) -> Iterator[list[Course]]:
    """Load the courses in bounded memory."""
    for first in ctx.progress(range(0, len(course_ids), _COURSES_IN_MEMORY), label):
        yield load(ctx.db, course_ids[first : first + _COURSES_IN_MEMORY], last_date)
