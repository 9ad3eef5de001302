"""A course's marks in each platform's gradebook."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl

from stillhere.tasks.simulation.clock import TIMEZONE, day_number, midnight
from stillhere.tasks.simulation.platforms.facts import named, work_versions
from stillhere.tasks.simulation.site import MARKER
from stillhere.tasks.simulation.world import World

Rows = Iterator[list[object]]
_EMAIL = f"{MARKER}@example.edu"


@dataclass(frozen=True)
class Marks:
    day: date
    # Each piece's id, with its tool and full marks.
    pieces: dict[int, tuple[str, float]]
    # For each student, the mark and the time of the hand-in of each piece, in that order.
    students: dict[str, list[tuple[float | None, int | None]]]

    @classmethod
    def of(cls, world: World, course_id: str, as_of: date) -> "Marks":
        versions = named(world, work_versions(world, day_number(as_of)))
        work = versions.filter(course_id=course_id).unique("work", keep="last").sort("cm")
        pieces = {cm: (tool, full) for cm, tool, full in work["cm", "tool", "full_marks"].rows()}
        cells = work.select("student_id", "cm", "mark", "submitted_at").rows()
        known = {(student, cm): (mark, at) for student, cm, mark, at in cells}
        students = {
            student: [known.get((student, cm), (None, None)) for cm in pieces]
            for student in work.select(pl.col("student_id").unique().sort()).to_series()
        }
        return cls(as_of, pieces, students)

    @property
    def possible(self) -> float:
        return sum(full for _, full in self.pieces.values())

    def total(self, student: str) -> float:
        return sum(mark or 0 for mark, _ in self.students[student])

    def shown(self, student: str) -> list[str]:
        return ["" if mark is None else f"{mark:,.2f}" for mark, _ in self.students[student]]


def _title(cm: int) -> str:
    return f"Group work {cm} {MARKER}"


def _moodle(marks: Marks) -> Rows:
    tools = {"assign": "Assignment", "quiz": "Quiz"}
    names = [f"{tools[tool]}: {_title(cm)}" for cm, (tool, _) in marks.pieces.items()]
    shown = [
        f"{name} ({way})" for name in [*names, "Course total"] for way in ("Real", "Percentage")
    ]
    person = ["First name", "Last name", "ID number", "Institution", "Department", "Email address"]
    yield [*person, *shown, "Last downloaded from this course"]
    for student, work in marks.students.items():
        points = [*(mark for mark, _ in work), marks.total(student)]
        cells = []
        for mark, (_, full) in zip(
            points, [*marks.pieces.values(), ("", marks.possible)], strict=True
        ):
            cells += ["-", "-"] if mark is None else [f"{mark:.2f}", f"{100 * mark / full:.2f} %"]
        at = midnight(day_number(marks.day) + 1) - 3600
        yield [MARKER, MARKER, student, "", "", _EMAIL, *cells, at]


def _canvas(marks: Marks) -> Rows:
    totals = ["Assignments Current Score", "Current Score", "Final Score"]
    titles = [f"{_title(cm)} ({cm})" for cm in marks.pieces]
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, *totals]
    possible = [f"{full:,.2f}" for _, full in marks.pieces.values()]
    yield ["    Points Possible", "", "", "", "", *possible, *["(read only)"] * len(totals)]
    for number, student in enumerate(marks.students, 1):
        total = f"{100 * marks.total(student) / marks.possible:.2f}"
        name = f"{MARKER}, {MARKER}"
        yield [name, number, student, _EMAIL, "A", *marks.shown(student), *[total] * len(totals)]
    yield ["Student, Test", 9999, "", "f" * 40, "A", *possible, *["100.00"] * len(totals)]


def _brightspace(marks: Marks) -> Rows:
    titles = [
        f"{_title(cm)} Points Grade <Numeric MaxPoints:{full:g} Category:Work>"
        for cm, (_, full) in marks.pieces.items()
    ]
    totals = [
        f"{total} {part}"
        for total in ("Work Subtotal", "Calculated Final Grade")
        for part in ("Numerator", "Denominator")
    ]
    yield ["OrgDefinedId", "Username", "Last Name", *titles, *totals, "End-of-Line Indicator"]
    for student in marks.students:
        sums = [f"{marks.total(student):g}", marks.possible] * 2
        yield [f"#{student}", f"#{MARKER}", MARKER, *marks.shown(student), *sums, "#"]


def _blackboard(marks: Marks) -> Rows:
    titles = [
        f"{_title(cm)} [Total Pts: {full:,g} Score] |{cm}" for cm, (_, full) in marks.pieces.items()
    ]
    total = f"Total [Total Pts: up to {marks.possible:,g} Score] |1"
    yield ["Last Name", "Username", "Student ID", "Last Access", "Availability", total, *titles]
    for student, work in marks.students.items():
        cells = [
            shown or ("Needs Grading" if at else "")
            for shown, (_, at) in zip(marks.shown(student), work, strict=True)
        ]
        visit = f"{marks.day} 09:00:00"
        yield [MARKER, MARKER, student, visit, "Yes", f"{marks.total(student):,.2f}", *cells]


def _gradescope(marks: Marks) -> Rows:
    parts = ["", " - Max Points", " - Submission Time", " - Lateness (H:M:S)"]
    titles = [_title(cm) + part for cm in marks.pieces for part in parts]
    yield ["First Name", "Last Name", "SID", "Email", *titles, "Total Lateness (H:M:S)"]
    for student, work in marks.students.items():
        cells: list[object] = []
        for (mark, at), (_, full) in zip(work, marks.pieces.values(), strict=True):
            time = at and datetime.fromtimestamp(at, ZoneInfo(TIMEZONE))
            cells += [mark, full, f"{time:%Y-%m-%d %H:%M:%S %z}" if time else "", "00:00:00"]
        yield [MARKER, MARKER, student, _EMAIL, *cells, "00:00:00"]


WRITERS: dict[str, Callable[[Marks], Rows]] = {
    "moodle": _moodle,
    "canvas": _canvas,
    "brightspace": _brightspace,
    "blackboard": _blackboard,
    "gradescope": _gradescope,
}


def write(platform: str, folder: Path, marks: Marks) -> None:
    is_text = platform == "blackboard"
    path = folder / f"grades_{marks.day}.{'xls' if is_text else 'csv'}"
    with path.open("w", encoding="utf-16" if is_text else "utf-8", newline="") as file:
        csv.writer(file, delimiter="\t" if is_text else ",").writerows(WRITERS[platform](marks))
