"""Deadlines, submissions and marks, each from the day that it became known."""

import pytest

from support.moodle import COURSE, TEACHER, at

DEADLINES = (
    "SELECT assessment_id, student_id, strftime(known_from, '%m-%d'), strftime(due_on, '%m-%d') "
    "FROM assessments ORDER BY 1, 2 NULLS FIRST, 3"
)
SUBMISSIONS = (
    "SELECT assessment_id, student_id, strftime(submitted_on, '%m-%d') "
    "FROM submissions ORDER BY ALL"
)
MARKS = (
    "SELECT assessment_id, student_id, strftime(known_from, '%m-%d'), score FROM marks ORDER BY ALL"
)


@pytest.fixture(autouse=True)
def work(site):
    site.add("assign", course=COURSE, duedate=at("03-15 17:00"), grade=50, timemodified=at("02-12"))
    site.add("quiz", course=COURSE, timeclose=at("03-22 17:00"), grade=10, timemodified=at("02-13"))


def add_item(site, **cells):
    usual = {"itemtype": "mod", "itemmodule": "assign", "iteminstance": 1, "itemnumber": 0}
    usual |= {"calculation": None, "grademin": 0, "grademax": 50}
    return site.add("grade_items", courseid=COURSE, **usual | cells)["id"]


def mark(site, item, user, when, grade, action=2, out_of=50):
    cells = {"itemid": item, "userid": user, "finalgrade": grade, "timemodified": at(when)}
    site.add("grade_grades_history", action=action, rawgrade=grade, rawgrademax=out_of, **cells)
    site.delete("grade_grades", itemid=item, userid=user)
    if action != 3:
        site.add("grade_grades", **cells)


@pytest.mark.thorough
def test_a_moved_deadline_is_a_new_version_and_an_edit_is_not(site, night):
    site.add("quiz", course=COURSE, timeclose=0, grade=10, timemodified=at("02-14"))
    night()
    site.find("assign").update(duedate=at("03-18 17:00"), timemodified=at("03-10"))
    site.find("quiz").update(timemodified=at("03-10"))
    assert night(DEADLINES) == [
        ("assign:1", None, "02-12", "03-15"),
        ("assign:1", None, "03-10", "03-18"),
        ("quiz:1", None, "02-13", "03-22"),
        ("quiz:2", None, "02-14", None),
    ]


def test_an_extension_beats_a_users_override_which_beats_a_groups(site, night):
    site.add_user(13)
    site.enrol(13, "02-10")
    for user in (11, 12, 13):
        for group in (1, 2):
            site.add("groups_members", groupid=group, userid=user, timeadded=at("02-11"))
    for group, place, day in [(1, 2, "03-25"), (2, 1, "03-24")]:
        site.add(
            "assign_overrides",
            assignid=1,
            userid=None,
            groupid=group,
            sortorder=place,
            duedate=at(day),
        )
        site.add("quiz_overrides", quiz=1, userid=None, groupid=group, timeclose=at(day))
    for user in (11, 12):
        site.add(
            "assign_overrides",
            assignid=1,
            userid=user,
            groupid=None,
            sortorder=None,
            duedate=at("03-20"),
        )
    site.log(
        TEACHER, "03-02", r"\mod_assign\event\user_override_created", objectid=4, relateduserid=12
    )
    site.add("assign_user_flags", assignment=1, userid=11, extensionduedate=at("03-19"))
    site.add("assign_user_flags", assignment=1, userid=12, extensionduedate=0)
    site.log(TEACHER, "03-16", r"\mod_assign\event\extension_granted", objectid=1, relateduserid=11)
    site.log(11, "03-23")

    assert [row for row in night(DEADLINES) if row[1]] == [
        ("assign:1", "11", "03-15", "03-20"),
        ("assign:1", "11", "03-16", "03-19"),
        ("assign:1", "12", "03-02", "03-20"),
        ("assign:1", "13", "03-15", "03-24"),
        *[("quiz:1", user, "03-22", "03-25") for user in ("11", "12", "13")],
    ]


@pytest.mark.thorough
def test_an_extension_with_no_event_is_known_from_the_read_that_shows_it(site, night):
    night()
    flag = site.add("assign_user_flags", assignment=1, userid=11, extensionduedate=at("03-19"))
    site.log(12, "03-14 12:00")
    night()
    flag["extensionduedate"] = 0
    site.log(12, "03-16 12:00")
    assert [row for row in night(DEADLINES) if row[1]] == [
        ("assign:1", "11", "03-14", "03-19"),
        ("assign:1", "11", "03-16", "03-15"),
    ]


@pytest.mark.thorough
def test_work_is_handed_in_when_first_submitted(site, night):
    for user, status in [(11, "submitted"), (12, "draft"), (0, "submitted")]:
        site.add(
            "assign_submission", assignment=1, userid=user, status=status, timemodified=at("03-20")
        )
    site.log(11, "03-14", r"\mod_assign\event\assessable_submitted", objectid=1)
    for user, state, preview, finish in [
        (11, "finished", 0, at("03-21")),
        (11, "submitted", 0, at("03-19")),
        (12, "inprogress", 0, 0),
        (12, "abandoned", 0, 0),
        (12, "finished", 1, at("03-01")),
    ]:
        site.add(
            "quiz_attempts", quiz=1, userid=user, state=state, preview=preview, timefinish=finish
        )
    assert night(SUBMISSIONS) == [("assign:1", "11", "03-14"), ("quiz:1", "11", "03-19")]


@pytest.mark.thorough
@pytest.mark.parametrize("nightly", [False, True])
def test_each_version_of_a_mark_has_its_day_and_totals_are_never_marks(site, night, nightly):
    item = add_item(site)
    totals = [
        add_item(site, itemtype="course", itemmodule=None),
        add_item(site, itemtype="category", itemmodule=None),
        add_item(site, itemtype="manual", itemmodule=None, calculation="=sum(##gi1##)"),
    ]
    mark(site, item, 11, "03-01", None)
    mark(site, item, 11, "03-20", 20, out_of=25)
    site.find("grade_items", id=item)["grademax"] = 25
    for total in totals:
        mark(site, total, 11, "03-20", 20)
    if nightly:
        night()
    site.find("grade_items", id=item)["grademax"] = 50
    mark(site, item, 11, "03-22", 40)
    mark(site, item, 11, "03-25", 45)
    mark(site, item, 12, "03-25", 0)
    mark(site, item, 12, "03-27", 0, action=3)
    assert night(MARKS) == [
        ("assign:1", "11", "03-20", 0.8),
        ("assign:1", "11", "03-25", 0.9),
        ("assign:1", "12", "03-25", 0.0),
        ("assign:1", "12", "03-27", None),
    ]


@pytest.mark.thorough
def test_without_its_history_the_gradebook_gives_the_time_of_marking(site, night):
    item = add_item(site)
    grade = site.add(
        "grade_grades", itemid=item, userid=11, finalgrade=20, timemodified=at("03-20")
    )
    site.add("grade_grades", itemid=item, userid=12, finalgrade=None, timemodified=None)
    night()
    grade["finalgrade"] = 30
    site.log(12, "03-28 12:00")
    assert night(MARKS) == [("assign:1", "11", "03-20", 0.4), ("assign:1", "11", "03-28", 0.6)]


@pytest.mark.thorough
def test_without_the_gradebook_the_activities_give_the_marks(site, night):
    site.add("assign_grades", assignment=1, userid=11, grade=25, timemodified=at("03-20"))
    site.add("assign_grades", assignment=1, userid=12, grade=-1, timemodified=at("03-20"))
    site.add("quiz_grades", quiz=1, userid=12, grade=7, timemodified=at("03-21"))
    assert night(MARKS) == [("assign:1", "11", "03-20", 0.5), ("quiz:1", "12", "03-21", 0.7)]


@pytest.mark.thorough
def test_other_graded_work_is_an_assessment_from_its_first_mark(site, night):
    manual = add_item(site, itemtype="manual", itemmodule=None, iteminstance=None)
    workshop = add_item(site, itemmodule="workshop")
    add_item(site, itemmodule="lesson")
    mark(site, manual, 11, "03-04", 40)
    night()
    mark(site, manual, 12, "03-06", 30)
    mark(site, workshop, 12, "03-08", 30)
    assert [row for row in night(DEADLINES) if row[0].startswith("item:")] == [
        (f"item:{manual}", None, "03-04", None),
        (f"item:{workshop}", None, "03-08", None),
    ]


@pytest.mark.thorough
def test_a_cut_off_date_is_known_from_its_edit_and_learning_one_is_no_new_version(site, night):
    closing = (
        "SELECT assessment_id, strftime(known_from, '%m-%d'), strftime(closes_on, '%y-%m-%d') "
        "FROM assessments ORDER BY ALL"
    )
    quiz = ("quiz:1", "02-13", "24-03-22")
    site.find("assign")["cutoffdate"] = None
    assert night(closing) == [("assign:1", "02-12", None), quiz]
    site.find("assign")["cutoffdate"] = 0
    assert night(closing) == [never := ("assign:1", "02-12", "99-12-31"), quiz]
    site.find("assign").update(cutoffdate=at("03-17 17:00"), timemodified=at("03-10"))
    assert night(closing) == [never, ("assign:1", "03-10", "24-03-17"), quiz]
