"""One card reader breaks while the others work."""

import polars as pl
import pytest

from stillhere.tasks.core import freshness
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.students import student_features
from support.classroom import CALENDAR, day, settings
from support.project import ingested, rows

COURSES = ["SOUND", "BROKEN", "HALF", "ONLINE", "MOVED", "LISTED"]
CLASS, TERM, BREAKS_ON = range(24), range(42), 28


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    """Classes on Mondays and Wednesdays. From the fifth week, room B records nobody."""
    folder = tmp_path_factory.mktemp("rooms")
    swipes, clicks = ["student,course,date,room,status"], ["student,course,date"]
    for course in COURSES:
        for n in CLASS:
            room = "B" if course in ("BROKEN", "LISTED") or (course != "SOUND" and n % 2) else "A"
            for when in (when for when in TERM if when % 7 in (0, 2)):
                row = f"s{n},{course},{day(when)}"
                if when < BREAKS_ON or (room == "A" and n):
                    swipes.append(f"{row},{'' if course == 'BROKEN' else room},Present")
                elif course == "MOVED" and n > 1:
                    swipes.append(f"{row},C,Present")
                elif course == "LISTED":
                    swipes.append(f"{row},B,Absent")
            online = TERM if course in ("ONLINE", "LISTED") else TERM[n % 7 :: 14]
            clicks += [f"s{n},{course},{day(when)}" for when in online]
    (folder / "door.csv").write_text("\n".join(swipes))
    (folder / "log.csv").write_text("\n".join(clicks))
    config = settings(
        '[sources.log]\nkind = "events"\npath = "log.csv"',
        '[sources.door]\nkind = "events"\npath = "door.csv"\nsignal = "attendance"',
        calendar="".join(CALENDAR.replace("LAB", course) for course in COURSES),
    )
    with ingested(folder, config) as ctx:
        yield ctx


@pytest.mark.parametrize(("as_of", "is_out"), [(29, False), (30, True), (41, True)])
def test_a_course_is_held_from_the_second_class_if_it_relies_on_the_room(campus, as_of, is_out):
    campus.findings.clear()
    held = freshness.held_courses(campus, day(as_of), COURSES)
    warned = {each.course_id for each in campus.findings if each.status == "warning"}
    expected = ({"BROKEN", "HALF"}, {"ONLINE", "LISTED"}) if is_out else (set(), set())
    assert (held, warned) == expected
    gaps = rows(campus, "SELECT course_id FROM course_days WHERE is_gap AND date = ?", day(as_of))
    assert {course for (course,) in gaps} == held


def test_only_those_whose_room_was_working_have_missed_a_class(campus):
    students = student_features(campus, snapshots.running(campus.db, day(41)))
    missed = students.select(
        "course_id", "student_id", pl.col("signal:attendance").struct["missed"]
    )
    assert sorted(missed.filter(pl.col("missed") > 0).rows()) == [
        ("HALF", "s0", 4),
        ("MOVED", "s0", 4),
        ("MOVED", "s1", 4),
        ("ONLINE", "s0", 4),
        ("SOUND", "s0", 4),
    ]
