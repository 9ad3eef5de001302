"""A Canvas class whose enrolments change from one night to the next. Days are of March, in UTC."""

import shutil

import pytest

from support.canvas import FILES, assignment, at, enrolment, request, submission, write
from support.project import ingested, rows

SETTINGS = FILES.replace("Pacific/Auckland", "UTC")
JOINED = at(1, 2)
CLASS = range(1, 9)


def member(course, user, state="active", when=JOINED, **more):
    places = {"course_id": course, "course_section_id": course}
    return enrolment(1000 * course + user, user, state, updated_at=when, **places | more)


def concluded(course, users, when):
    return [member(course, user, "completed", when, completed_at=when) for user in users]


def work(piece, user, state="unsubmitted", when=JOINED):
    return submission(piece, user, course_id=piece, workflow_state=state, updated_at=when)


# 10 is concluded but for one student, and 20 concluded and restored. 30 invites its students, 40
# gives them dates of their own, and 50 is edited after a drop. 60 is cross-listed into 70.
COURSES = range(10, 80, 10)
FIRST = {
    "web_logs": [request(1)],
    "enrollment_terms": [{"id": 1, "start_at": at(19, 2), "end_at": at(31, 5)}],
    "courses": [
        {"id": id, "sis_source_id": f"C{id}", "enrollment_term_id": 1, "updated_at": JOINED}
        | {"workflow_state": "available"}
        for id in COURSES
    ],
    "course_sections": [
        *({"id": id, "course_id": id} for id in COURSES),
        {"id": 61, "course_id": 70, "nonxlist_course_id": 60},
    ],
    "enrollments": [
        *(member(course, user) for course in (10, 20) for user in CLASS),
        member(30, 1),
        *(member(30, user, "invited") for user in (2, 3)),
        member(40, 1, start_at=JOINED, end_at=at(12)),
        member(40, 2, start_at=JOINED, end_at=at(28, 5)),
        member(40, 3, end_at=at(12)),
        member(40, 4, course_section_id=41, start_at=JOINED, end_at=at(13)),
        member(40, 5, course_section_id=41, start_at=JOINED, end_at=at(14)),
        member(50, 1, "deleted", at(4)),
        member(50, 2, when=at(4)),
        member(60, 1),
        member(70, 2),
        member(70, 3, course_section_id=61),
    ],
    "assignments": [assignment(50, context_id=50, due_at=at(1), created_at=JOINED)],
    "submissions": [work(50, 1, "deleted", at(2)), work(50, 2)],
}
LATER = {
    14: {
        "enrollments": [
            *concluded(10, CLASS[1:], at(10)),
            *concluded(20, CLASS, at(10)),
            member(30, 2, when=at(11)),
            member(30, 3, "deleted", at(11)),
            member(60, 1, course_id=70),
        ],
        "course_sections": [
            {"id": 60, "course_id": 70, "nonxlist_course_id": 60, "updated_at": at(12)}
        ],
    },
    18: {
        "enrollments": [
            *concluded(10, CLASS[:1], at(16)),
            *(member(20, user, when=at(16)) for user in CLASS[1:]),
        ]
    },
}
CHANGES = """
    SELECT course_id, student_id::INTEGER, strftime(known_from, '%m-%d'), state FROM enrolments
    WHERE known_from > '2024-02-01' OR course_id IN ('C30', 'C60') ORDER BY ALL
"""
RIGHT = [
    ("C30", 1, "02-01", "enrolled"),
    ("C30", 2, "03-11", "enrolled"),
    ("C40", 1, "03-12", "withdrawn"),
    ("C50", 1, "03-02", "withdrawn"),
    ("C60", 1, "02-01", "enrolled"),
    ("C60", 1, "03-14", "withdrawn"),
    ("C70", 1, "03-14", "enrolled"),
]


@pytest.mark.parametrize("nightly", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_only_real_joining_and_leaving_count_and_each_from_its_day(tmp_path, nightly):
    for day, tables in ({5: FIRST} | LATER).items():
        write(tmp_path, tables, job=f"job_{day}", ts=at(day))
        if nightly or day == max(LATER):
            with ingested(tmp_path, SETTINGS) as ctx:
                known = [change for change in RIGHT if change[2] <= f"03-{day:02}"]
                assert rows(ctx, CHANGES) == known
                in_force = "SELECT bool_and(required) FROM assessments WHERE known_from <= ?::DATE"
                assert rows(ctx, in_force, f"2024-03-{day:02}") == [(True,)]


@pytest.mark.thorough
def test_cross_listing_shows_in_tables_that_keep_no_earlier_version(tmp_path):
    moved = {
        "enrollments": [
            *(row for row in FIRST["enrollments"] if row["course_id"] != 60),
            member(60, 1, course_id=70),
        ],
        "course_sections": [*FIRST["course_sections"], *LATER[14]["course_sections"]],
    }
    for day, tables in {5: FIRST, 14: FIRST | moved}.items():
        shutil.rmtree(tmp_path / "cd2", ignore_errors=True)
        write(tmp_path, tables, ts=at(day))
        with ingested(tmp_path, SETTINGS) as ctx:
            found = [change for change in rows(ctx, CHANGES) if change[0] == "C60"]
    assert found == RIGHT[4:6]
