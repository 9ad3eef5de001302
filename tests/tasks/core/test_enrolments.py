"""When each of the registrar's facts became known."""

import pytest

from support.project import rows
from support.scripted import FEED, REGISTRAR, TERM, click, day, night, noon, record, site

LAST = 111
LEFT = {"state": "withdrawn", "withdrawn_on": day(10), "marked_withdrawn": False}
AWAY = [(0, "enrolled", None, None), (10, "withdrawn", 10, False)]
# Each case is a course of its own: one student's rows, and then the versions that must follow
# as (known from, state, withdrawn on, passed).
CASES = {
    "undated result": (
        [(200, {"passed": True})],
        [(0, "enrolled", None, None), (LAST + 21, "enrolled", None, True)],
    ),
    "result in an early extract": (
        [(115, {"passed": False})],
        [(0, "enrolled", None, None), (115, "enrolled", None, False)],
    ),
    "own dates in the first extract": (
        [(200, {"enrolled_on": day(4), "state": "withdrawn", "withdrawn_on": day(30)})],
        [(4, "enrolled", None, None), (30, "withdrawn", 30, False)],
    ),
    "backdated withdrawal": (
        [(5, {}), (40, {"state": "withdrawn", "withdrawn_on": day(20)})],
        [(0, "enrolled", None, None), (40, "withdrawn", 20, False)],
    ),
    "withdrawal dated ahead": (
        [(5, {}), (40, {"state": "withdrawn", "withdrawn_on": day(45)})],
        [(0, "enrolled", None, None), (40, "enrolled", None, None), (45, "withdrawn", 45, False)],
    ),
    "undated in a later extract": (
        [(5, {}), (40, {"state": "withdrawn"}), (50, {"state": "withdrawn", "credits": 1.0})],
        [(0, "enrolled", None, None), (40, "withdrawn", 40, False), (50, "withdrawn", 40, False)],
    ),
    "undated in the first extract": (
        [(200, {"state": "withdrawn"})],
        [(0, "enrolled", None, None), (LAST + 21, "withdrawn", None, False)],
    ),
    "unenrolled": (
        [(200, {"state": "withdrawn"})],
        [(0, "enrolled", None, None), (33, "withdrawn", 33, False)],
    ),
    "refund": ([(200, {"state": "refunded"})], [(0, "refunded", None, None)]),
    "corrected result": (
        [(120, {"passed": False}), (150, {"passed": True})],
        [
            (0, "enrolled", None, None),
            (120, "enrolled", None, False),
            (150, "enrolled", None, True),
        ],
    ),
    "reinstated": (
        [(20, {"state": "withdrawn", "withdrawn_on": day(10)}), (25, {})],
        [(0, "enrolled", None, None), (10, "withdrawn", 10, False), (25, "enrolled", None, None)],
    ),
    "back with the date kept": (
        [(20, LEFT | {"marked_withdrawn": True}), (25, LEFT), (140, LEFT | {"passed": False})],
        [*AWAY, (25, "enrolled", None, None), (140, "enrolled", None, False)],
    ),
    "back by a pass": (
        [(200, LEFT | {"passed": True})],
        [*AWAY, (LAST + 21, "enrolled", None, True)],
    ),
    "back by a later enrolment": (
        [(20, LEFT), (30, LEFT | {"enrolled_on": day(28)})],
        [*AWAY, (30, "enrolled", None, None)],
    ),
    "back in the LMS": ([(20, LEFT)], [*AWAY, (44, "enrolled", None, None)]),
    "not back by a fail": ([(200, LEFT | {"passed": False})], AWAY),
    "marked after its date": (
        [(20, LEFT), (25, LEFT | {"marked_withdrawn": True})],
        [*AWAY, (25, "withdrawn", 10, False)],
    ),
    "added later": ([(5, None), (9, {"enrolled_on": day(2)})], [(9, "enrolled", None, None)]),
    "vanished": (
        [(5, {}), (40, None)],
        [(0, "enrolled", None, None), (40, "vanished", None, None)],
    ),
    "dropped after its result": (
        [(120, {"passed": True}), (300, None)],
        [(0, "enrolled", None, None), (120, "enrolled", None, True)],
    ),
    "campus and distance": ([(5, {"state": "withdrawn"}), (5, {})], [(0, "enrolled", None, None)]),
}


def course_of(case):
    return f"{case.replace(' ', '.')}-24S1"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    records = [
        row
        for case, (extracts, _) in CASES.items()
        for number, facts in extracts
        for row in [record("other", number, course_of(case))]
        + ([] if facts is None else [record("s", number, course_of(case), **facts)])
    ]
    left = {"lms_course_id": "7", "lms_user_id": "1", "changed_at": noon(33), "enrolled": False}
    users = [{"lms_user_id": "1", "student_id": "s"}]
    lms = site([click(1, 0)], course_of("unenrolled"), lms_users=users, lms_enrolments=[left])
    lms["lms_courses"].append({"lms_course_id": "8", "code": course_of("back in the LMS")})
    back = {"lms_course_id": "8", "changed_at": noon(44), "enrolled": True}
    lms["lms_enrolments"] += [left | {"lms_course_id": "8"}, left | back]
    folder = tmp_path_factory.mktemp("enrolments")
    with night(folder, FEED + REGISTRAR + TERM, lms=lms, records={"records": records}) as ctx:
        yield ctx


@pytest.mark.parametrize("case", CASES)
def test_versions(built, case):
    found = rows(
        built,
        "SELECT known_from - $2::DATE, state, withdrawn_on - $2::DATE, passed FROM enrolments "
        "WHERE course_id = $1 AND student_id = 's' ORDER BY known_from",
        course_of(case),
        day(0),
    )
    assert found == CASES[case][1]


def test_versions_follow_one_another_without_gap_or_overlap(built):
    assert not rows(
        built,
        "FROM enrolments QUALIFY known_until <> lead(known_from, 1, DATE '9999-12-31') "
        "OVER (PARTITION BY course_id, student_id ORDER BY known_from)",
    )


def test_with_no_roll_whoever_clicks_is_a_student_until_they_act_as_staff(tmp_path):
    events = [click(1, 3), click(2, 1), click(2, 4, staff_only=True), click(3, 2, staff_only=True)]
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert rows(ctx, "SELECT student_id, known_from, state FROM enrolments ORDER BY ALL") == [
            ("1", day(3), "enrolled"),
            ("2", day(1), "enrolled"),
            ("2", day(4), "staff"),
        ]
