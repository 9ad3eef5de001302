"""All that ever happens at a simulated university, apart from the clicks."""

from dataclasses import dataclass

import polars as pl

from stillhere.tasks.simulation.behaviour import draw_behaviour
from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.coursework import draw_work, list_activities
from stillhere.tasks.simulation.results import draw_results
from stillhere.tasks.simulation.roster import draw_classes, draw_courses, draw_students
from stillhere.tasks.simulation.university import COURSE_CREATED, University


@dataclass(frozen=True)
class World:
    """Drawn to the end of the last term. An export shows the part that has happened by its date."""

    university: University
    students: pl.DataFrame
    courses: pl.DataFrame
    activities: pl.DataFrame
    enrolments: pl.DataFrame
    work: pl.DataFrame

    @classmethod
    def draw(cls, university: University) -> "World":
        """The same world for the same university, every time."""
        students, courses = draw_students(university), draw_courses(university)
        activities = list_activities(courses)
        enrolments = draw_behaviour(university, draw_classes(university, students, courses))
        work = draw_work(university.random("work"), enrolments, activities)
        enrolments = draw_results(university.random("results"), enrolments, work)
        return cls(university, students, courses, activities, enrolments, work)

    @property
    def first_day(self) -> int:
        """The Monday on which the Moodle site opens."""
        return day_number(self.university.terms[0].day(COURSE_CREATED))

    @property
    def online(self) -> pl.DataFrame:
        """The enrolments of students with an account, in courses that are on Moodle."""
        return self.enrolments.drop_nulls(["user", "course"])

    @property
    def memberships(self) -> pl.DataFrame:
        """One row per student's enrolment in a Moodle course. A meta link adds a second one."""
        online = self.online.select(
            *("user", "home", "course", "enrolled_on", "unenrolled_on", "suspended_on")
        )
        direct = online.with_columns(course="home", meta=False)
        linked = online.filter(pl.col("home") != pl.col("course")).with_columns(meta=True)
        return (
            pl.concat([direct, linked])
            .sort("enrolled_on", maintain_order=True)
            .with_columns(membership=pl.int_range(pl.len()) + self.courses.height + 2)
        )
