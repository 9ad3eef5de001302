"""Moodle deletes a leaver's marks, groups and exemptions. What was known of them stays."""

from datetime import date

import polars as pl
import pytest

from stillhere.tasks.core import funnel
from stillhere.tasks.features.cohort import cohort
from support import blank
from support.moodle import COURSE, EXPORT, LOG, TEACHER, Site, at
from support.project import counts, ingested, rows

ROLL = '[sources.sis]\nkind = "jade"\npath = "roll.csv"\n'
LEFT, CAME_BACK, BLINKED, UNLOGGED, STAYED = STUDENTS = (11, 12, 13, 14, 15)


def marked_site():
    site = Site(STUDENTS)
    site.add("assign", course=COURSE, duedate=at("03-01"), grade=50, timemodified=at("02-12"))
    site.add("assign_overrides", assignid=1, userid=None, groupid=1, duedate=at("03-08"))
    item = {"itemtype": "mod", "itemmodule": "assign", "iteminstance": 1, "grademax": 50}
    site.add("grade_items", courseid=COURSE, **item)
    for user in STUDENTS:
        mark = {"itemid": 1, "userid": user, "finalgrade": 10, "timemodified": at("03-04")}
        site.add("grade_grades", **mark)
        site.add("grade_grades_history", action=1, **mark)
    site.add("groups_members", groupid=2, userid=STAYED, timeadded=at("02-11"))
    site.add("groups_members", groupid=1, userid=LEFT, timeadded=at("02-11"))
    site.log(STAYED, "03-05")
    return site


def unenrol(site, user, when):
    site.delete("grade_grades", userid=user)
    cells = {"itemid": 1, "userid": user, "finalgrade": 10, "timemodified": at(when)}
    site.add("grade_grades_history", action=3, **cells)
    if user == LEFT:
        site.delete("groups_members", userid=user)
        site.log(TEACHER, when, r"\core\event\group_member_removed", objectid=1, relateduserid=user)
    site.unenrol(user, when)


@pytest.mark.parametrize("nightly", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_leaver_keeps_their_marks_and_deadlines_and_is_not_scored(tmp_path, nightly):
    site = marked_site()
    roll = "".join(f"S{user},MATH101-24S1\n" for user in STUDENTS)
    (tmp_path / "roll.csv").write_text(f"USER_ID,COURSE_CODE\n{roll}")
    if nightly:
        site.write(tmp_path / "export")
        with ingested(tmp_path, EXPORT + ROLL):
            pass
    for user in (LEFT, CAME_BACK, BLINKED, UNLOGGED):
        unenrol(site, user, "03-10 09:00")
    site.tables[LOG] = [row for row in site.tables[LOG] if row["relateduserid"] != UNLOGGED]
    site.enrol(BLINKED, "03-10 10:00")
    site.enrol(CAME_BACK, "03-12")
    site.log(STAYED, "03-14")
    site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT + ROLL) as ctx:
        assert rows(ctx, "SELECT count(*), count(score), min(score) FROM marks") == [(5, 5, 0.2)]
        own = "SELECT student_id, day(due_on) FROM assessments WHERE student_id IS NOT NULL"
        assert rows(ctx, own) == [("S11", 8)]
        days = pl.DataFrame({"as_of": [date(2024, 3, day) for day in (9, 10, 12)]})
        found = cohort(ctx.db, days.with_columns(course_id=pl.lit("MATH101-24S1")))
        unscored = found.filter(pl.col("status") != "scored")
        assert unscored.select(pl.col("as_of").dt.day(), "student_id", "status").rows() == [
            (day, student, "unenrolled_on_lms")
            for day, student in [(10, "S11"), (10, "S12"), (12, "S11")]
        ]
        funnel.report(ctx, date(2024, 3, 10))
        assert counts(ctx)["unenrolled_on_lms"] == 2


@pytest.mark.parametrize("nightly", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_mark_that_a_teacher_deleted_stays_deleted_when_the_student_leaves(tmp_path, nightly):
    site = marked_site()
    for user in (LEFT, STAYED):
        site.delete("grade_grades", userid=user)
        cells = {"itemid": 1, "userid": user, "finalgrade": 10, "timemodified": at("03-06")}
        site.add("grade_grades_history", action=3, **cells)
    site.log(STAYED, "03-07")
    for day in ("03-08", "03-11", "03-14"):
        if day == "03-11":
            site.unenrol(LEFT, "03-10")
        site.log(STAYED, day)
        site.write(tmp_path / "export")
        if nightly or day == "03-14":
            with ingested(tmp_path, EXPORT) as ctx:
                marks = "SELECT day(known_from), score FROM marks WHERE student_id = ? ORDER BY ALL"
                for user in (LEFT, STAYED):
                    assert rows(ctx, marks, str(user)) == [(4, 0.2), (6, None)]


@pytest.mark.parametrize(("leavers", "flagged"), [(5, 5), (7, 0)])
def test_a_class_that_is_cleared_in_a_day_has_not_left(leavers, flagged):
    enrolled = {"course_id": "A", "state": "enrolled", "passed": None}
    period = {"known_from": date(2024, 2, 19), "known_until": date.max}
    versions = pl.DataFrame({"student_id": list("abcdefghijkl")} | enrolled | period)
    change = {"date": date(2024, 6, 20), "enrolled": False, "suspended": False}
    changes = versions.head(leavers).select("course_id", "student_id", has_registrar=True, **change)
    with blank.in_memory() as db:
        cut = db.query("core/enrolments/unenrolled", versions=versions, lms_changes=changes)
    assert (cut.height, cut["unenrolled_on"].count()) == (12 + flagged, flagged)
