"""Whose work a piece is, when it is due, and when its mark is seen, on a site that gives it all."""

import json

import pytest

from support.moodle import COURSE, TEACHER, at

STUDENTS = (11, 12, 13, 14, 15)
TERMS = (
    "SELECT assessment_id, student_id, strftime(known_from, '%m-%d'), strftime(due_on, '%m-%d'), "
    "required FROM assessments ORDER BY 1, 2 NULLS FIRST, 3"
)
HANDED_IN = (
    "SELECT assessment_id, student_id, strftime(submitted_on, '%m-%d') "
    "FROM submissions ORDER BY ALL"
)
SEEN = (
    "SELECT assessment_id, student_id, strftime(known_from, '%m-%d'), score FROM marks "
    "QUALIFY score IS DISTINCT FROM lag(score) OVER "
    "(PARTITION BY assessment_id, student_id ORDER BY known_from) ORDER BY ALL"
)
ASSIGN, QUIZ, SUBSECTION = 1, 17, 24


@pytest.fixture(autouse=True)
def whole_site(site, tmp_path):
    for student in STUDENTS[2:]:
        site.add_user(student)
        site.enrol(student, "02-10 09:00")
    for number, name in [(ASSIGN, "assign"), (QUIZ, "quiz"), (SUBSECTION, "subsection")]:
        site.add("modules", id=number, name=name)
    add_section(site)
    # An empty file is how MySQL's client writes an empty table.
    (tmp_path / "export").mkdir()
    for table in (
        *("assign_overrides", "assign_user_flags", "assign_submission", "quiz_overrides"),
        *("quiz_attempts", "groups", "groups_members", "groupings_groups", "grade_items"),
        "grade_grades",
    ):
        (tmp_path / "export" / f"mdl_{table}.csv").touch()


def only(group):
    return json.dumps({"op": "&", "c": [{"type": "group", "id": group}], "showc": [True]})


def add_section(site, **cells):
    usual = {"course": COURSE, "availability": None, "component": None, "itemid": None}
    return site.add("course_sections", **usual | cells)["id"]


def place(site, module, instance, **cells):
    usual = {"section": 1, "groupingid": 0, "visible": 1, "deletioninprogress": 0}
    usual |= {"course": COURSE, "availability": None}
    return site.add("course_modules", module=module, instance=instance, **usual | cells)


def add_assignment(site, where=None, **cells):
    usual = {"duedate": at("03-15 17:00"), "grade": 100, "timemodified": at("02-12")}
    usual |= dict.fromkeys(
        (
            *("nosubmissions", "teamsubmission", "teamsubmissiongroupingid", "blindmarking"),
            *("requireallteammemberssubmit", "preventsubmissionnotingroup", "markingworkflow"),
        ),
        0,
    )
    number = site.add("assign", course=COURSE, **usual | cells)["id"]
    place(site, ASSIGN, number, **where or {})
    item = {"itemtype": "mod", "itemmodule": "assign", "iteminstance": number, "grademax": 100}
    site.add("grade_items", courseid=COURSE, hidden=0, timemodified=at("02-12"), **item)
    return number


def add_group(site, *users, joined="02-11", grouping=None, participation=1):
    group = site.add("groups", courseid=COURSE, participation=participation)["id"]
    for user in users:
        site.add("groups_members", groupid=group, userid=user, timeadded=at(joined))
    if grouping:
        site.add("groupings_groups", groupingid=grouping, groupid=group)
    return group


def grade(site, item, user, when, finalgrade, **cells):
    row = {"finalgrade": finalgrade, "timemodified": at(when), "hidden": 0, "excluded": 0} | cells
    return site.add("grade_grades", itemid=item, userid=user, **row)


def test_a_teams_work_is_each_members(site, night):
    pair = add_group(site, 11, 12, grouping=1)
    add_group(site, 11, 13)
    add_group(site, 12, grouping=1, participation=0)
    add_group(site, 13, 14, grouping=1)
    add_group(site, 14, grouping=1)
    team = {"teamsubmission": 1, "teamsubmissiongroupingid": 1}
    usual = add_assignment(site, **team)
    strict = add_assignment(
        site, **team, requireallteammemberssubmit=1, preventsubmissionnotingroup=1
    )
    for assignment, user, group, status, when in [
        (usual, 0, pair, "submitted", "03-20"),
        (usual, 12, 0, "draft", "03-14"),
        (usual, 0, 0, "submitted", "03-13"),
        (strict, 0, pair, "draft", "03-14"),
        (strict, 11, 0, "submitted", "03-14"),
    ]:
        cells = {"groupid": group, "status": status, "timemodified": at(when)}
        site.add("assign_submission", assignment=assignment, userid=user, **cells)
    for team_row in (1, 4):
        site.log(11, "03-14", r"\mod_assign\event\assessable_submitted", objectid=team_row)

    handed_in, terms = night(HANDED_IN, TERMS)
    assert handed_in == [
        ("assign:1", "11", "03-14"),
        ("assign:1", "12", "03-14"),
        # One is in two groups and one in none, so they are the default team.
        ("assign:1", "14", "03-13"),
        ("assign:1", "15", "03-13"),
        ("assign:2", "11", "03-14"),
    ]
    barred = [row[:2] for row in terms if not row[-1]]
    assert barred == [("assign:2", "14"), ("assign:2", "15")]


@pytest.mark.thorough
def test_work_is_required_only_of_those_for_whom_it_was_set(site, night):
    group = add_group(site, 11)
    site.add("groups_members", groupid=group, userid=12, timeadded=at("03-20"))
    add_assignment(site, {"availability": only(group)})
    place(site, SUBSECTION, 9, section=add_section(site, availability=only(group)))
    add_assignment(site, {"section": add_section(site, component="mod_subsection", itemid=9)})
    add_assignment(site, {"visible": 0})
    add_assignment(site, nosubmissions=1)
    grade(site, add_assignment(site), 13, "03-11", None, excluded=at("03-11"))
    site.log(11, "03-24")
    first = night(TERMS)
    assert first == [
        *(
            row
            for piece in ("assign:1", "assign:2")
            for row in [
                (piece, None, "02-12", "03-15", False),
                (piece, "11", "02-12", "03-15", True),
                (piece, "12", "03-20", "03-15", False),
            ]
        ),
        ("assign:3", None, "02-12", "03-15", False),
        ("assign:4", None, "02-12", "03-15", None),
        ("assign:5", None, "02-12", "03-15", True),
        ("assign:5", "13", "03-11", "03-15", False),
    ]

    site.delete("assign", id=1)
    site.find("course_modules", module=ASSIGN, instance=3)["visible"] = 1
    site.find("grade_grades")["excluded"] = 0
    site.log(11, "03-28")
    later = night(TERMS)
    assert [row for row in later if row in first] == first
    assert [row for row in later if row not in first] == [
        *(("assign:1", user, "03-28", None, False) for user in (None, "11", "12")),
        ("assign:3", None, "03-28", "03-15", True),
        ("assign:5", "13", "03-28", "03-15", True),
    ]


@pytest.mark.thorough
def test_each_student_has_the_deadline_that_moodle_shows_them(site, night):
    site.find("course", id=COURSE)["relativedatesmode"] = 1
    for late in (11, 14):
        site.find("user_enrolments", userid=late)["timestart"] = at("02-26")
    group = add_group(site, 11, 12, 13)
    add_assignment(site)
    for user, due in [(None, at("03-25")), (11, None), (12, None)]:
        cells = {"groupid": None if user else group, "sortorder": None if user else 1}
        site.add("assign_overrides", assignid=1, userid=user, duedate=due, **cells)
    for due in (at("03-08"), 0):
        dates = {"duedate": due, "timeclose": at("03-12"), "timemodified": at("02-12")}
        place(site, QUIZ, site.add("quiz", course=COURSE, **dates)["id"])
    for user, due, closes in [(None, at("03-10"), None), (11, None, at("03-30")), (12, 0, None)]:
        cells = {"groupid": None if user else group, "duedate": due, "timeclose": closes}
        site.add("quiz_overrides", quiz=1, userid=user, **cells)
    site.log(11, "04-01")

    assert {(piece, user): due for piece, user, _, due, _ in night(TERMS)} == {
        ("assign:1", None): "03-15",
        # A user's override with no date masks the group's, which leaves the relative date.
        ("assign:1", "11"): "03-22",
        ("assign:1", "12"): "03-15",
        ("assign:1", "13"): "03-25",
        ("assign:1", "14"): "03-22",
        ("quiz:1", None): "03-08",
        # For a quiz it does not.
        ("quiz:1", "11"): "03-10",
        ("quiz:1", "12"): "03-12",
        ("quiz:1", "13"): "03-10",
        ("quiz:2", None): "03-12",
    }


@pytest.mark.thorough
def test_with_no_history_a_mark_is_known_from_the_read_that_shows_it_released(site, night):
    hidden, dated, shown = (add_assignment(site) for _ in range(3))
    blind = add_assignment(site, blindmarking=1)
    site.find("grade_items", id=hidden)["hidden"] = 1
    site.find("grade_items", id=dated)["hidden"] = at("03-27")
    for item in (hidden, dated, shown):
        grade(site, item, 11, "03-20", 40)
    single = grade(site, shown, 12, "03-20", 50, hidden=1)
    site.add("assign_grades", assignment=blind, userid=11, grade=70, timemodified=at("03-20"))
    site.log(TEACHER, "03-24")
    assert night(SEEN) == [("assign:3", "11", "03-20", 0.4)]

    site.find("grade_items", id=hidden).update(hidden=0, timemodified=at("03-26"))
    single["hidden"] = 0
    site.find("grade_grades", itemid=shown, userid=11)["hidden"] = 1
    grade(site, blind, 11, "03-20", 70)
    site.find("grade_items", id=blind)["timemodified"] = at("03-28")
    site.log(TEACHER, "03-30")
    assert night(SEEN) == [
        ("assign:1", "11", "03-26", 0.4),
        ("assign:2", "11", "03-27", 0.4),
        ("assign:3", "11", "03-20", 0.4),
        ("assign:3", "11", "03-30", None),
        ("assign:3", "12", "03-30", 0.5),
        ("assign:4", "11", "03-28", 0.7),
    ]


@pytest.mark.thorough
def test_a_first_read_finds_a_past_release_in_the_items_history(site, night):
    item = add_assignment(site)
    for when, hidden in [("02-12", 0), ("03-01", 1), ("03-26", 0)]:
        site.add("grade_items_history", oldid=item, hidden=hidden, timemodified=at(when))
    site.find("grade_items")["timemodified"] = at("03-29")
    grade(site, item, 11, "03-20", 40)
    site.log(TEACHER, "03-30")
    assert night(SEEN) == [("assign:1", "11", "03-26", 0.4)]
