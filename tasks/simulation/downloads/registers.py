"""Who came to a course's lectures, in each platform's register."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from stillhere.tasks.simulation.attendance import swipes
from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.site import MARKER
from stillhere.tasks.simulation.world import World

# Each file's name and rows.
Files = Iterator[tuple[str, list[list[object]]]]
_TEACHER = f"{MARKER}@example.edu"


@dataclass(frozen=True)
class Lectures:
    course_id: str
    students: list[str]
    came: dict[date, list[str]]

    @classmethod
    def of(cls, world: World, as_of: date) -> "Lectures":
        """Of the latest course whose attendance is taken."""
        every = swipes(world, day_number(as_of))
        course_id = every["course_id"][-1]
        days = every.filter(course_id=course_id).group_by("date", maintain_order=True)
        students = world.enrolments.filter(course_id=course_id)["student_id"].unique().sort()
        return cls(course_id, students.to_list(), dict(days.agg("student_id").rows()))


def address(student_id: str) -> str:
    return f"{MARKER}-{student_id}@example.edu"


def _moodle(lectures: Lectures) -> Files:
    sessions = [f"{day:%d %b %Y} 9.00AM All students" for day in lectures.came]
    person = ["Last name", "First name", "Student ID", "ID number"]
    rows: list[list[object]] = [["Course", MARKER], ["Group", "All participants"], []]
    rows.append([*person, *sessions, "P", "L", "E", "A", "Taken sessions"])
    for number, student in enumerate(lectures.students, 1):
        cells = ["P (2/2)" if student in came else "A (0/2)" for came in lectures.came.values()]
        counts = [cells.count("P (2/2)"), 0, 0, cells.count("A (0/2)"), len(cells)]
        rows.append([MARKER, MARKER, number, student, *cells, *counts])
    yield f"{lectures.course_id}_Attendances.txt", rows


def _roll_call(lectures: Lectures) -> Files:
    course = ["Course ID", "SIS Course ID", "Course Code", "Course Name"]
    person = ["Student ID", "SIS Student ID", "Student Name"]
    rows: list[list[object]] = [[*course, *person, "Class Date", "Attendance", "Timestamp"]]
    for day, came in lectures.came.items():
        filled_in = f"{day + timedelta(2)} 04:05:00 UTC"
        for number, student in enumerate(lectures.students, 1):
            mark = "present" if student in came else "absent"
            # Each row has one cell more than the header, which is empty.
            cells = [number, student, MARKER, day, mark, filled_in, ""]
            rows.append([88, lectures.course_id, MARKER, MARKER, *cells])
    yield "attendance.csv", rows


def _teams(lectures: Lectures) -> Files:
    for day, came in lectures.came.items():
        start, end = (f"{day.month}/{day.day}/{day:%y}, 9:{minute}:00 AM" for minute in (10, 50))
        people = [(_TEACHER, "Organizer"), *((address(each), "Attendee") for each in came)]
        times = ["First Join", "Last Leave", "In-Meeting Duration"]
        rows: list[list[object]] = [
            ["1. Summary"],
            ["Meeting title", MARKER],
            ["Start time", start],
        ]
        rows += [[], ["2. Participants"], ["Name", *times, "Email", "Participant ID (UPN)", "Role"]]
        rows += [[MARKER, start, end, "40m", email, email, role] for email, role in people]
        rows += [[], ["3. In-Meeting Activities"]]
        rows += [["Name", "Join Time", "Leave Time", "Duration", "Email", "Role"]]
        rows += [[MARKER, start, end, "40m", email, role] for email, role in people]
        yield f"Attendance report {day}.csv", rows


def _zoom(lectures: Lectures) -> Files:
    for day, came in lectures.came.items():
        start, again, end = (f"{day:%m/%d/%Y} 09:{minute}:00 AM" for minute in (10, 30, 50))
        meeting = ["Meeting ID", "Topic", "Start Time", "End Time", "User Email"]
        times = ["Join Time", "Leave Time", "Duration (Minutes)"]
        rows: list[list[object]] = [[*meeting, "Duration (Minutes)"]]
        rows += [[81234567890, MARKER, start, end, _TEACHER, 40], []]
        rows += [["Name (Original Name)", "User Email", *times, "Guest"]]
        for span in ((start, again), (again, end)):
            rows += [[MARKER, address(student), *span, 20, "No"] for student in came]
        yield f"participants_81234567890_{day:%Y_%m_%d}.csv", rows


WRITERS: dict[str, Callable[[Lectures], Files]] = {
    "moodle": _moodle,
    "roll-call": _roll_call,
    "teams": _teams,
    "zoom": _zoom,
}


def write(platform: str, folder: Path, lectures: Lectures) -> None:
    encoding = "utf-16" if platform == "teams" else "utf-8"
    for name, rows in WRITERS[platform](lectures):
        with (folder / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter="\t" if platform in ("moodle", "teams") else ",").writerows(
                rows
            )
