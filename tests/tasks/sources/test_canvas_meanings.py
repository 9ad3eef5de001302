"""Canvas's rows, read as its own source code means them. Days are of March, in UTC."""

from datetime import date

import polars as pl
import pytest

from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.ingest import memory
from support.canvas import FILES, assignment, at, enrolment, request, submission, write
from support.project import ingested, rows, staged

SETTINGS = FILES.replace("Pacific/Auckland", "UTC")
JOINED, CONCLUDED = at(1, 2), at(20, 9)
MARKED = {"graded_at": at(10), "posted_at": at(10), "updated_at": at(10)}
# What became of each student's one piece of work, due on the 9th, and their work due and missed.
WORK = {
    "handed in": (MARKED | {"submitted_at": at(8), "score": 15.0, "grader_id": 9}, (1, 0)),
    "plain miss": ({}, (1, 1)),
    "policy's half": (MARKED | {"score": 10.0}, (1, 1)),
    "policy's zero": (MARKED | {"score": 0.0}, (1, 1)),
    "flag": (MARKED | {"score": 10.0, "grader_id": 9, "late_policy_status": "missing"}, (1, 1)),
    "flagged upload": ({"submitted_at": at(4), "late_policy_status": "missing"}, (1, 1)),
    "flag, no date": ({"cached_due_date": None, "late_policy_status": "missing"}, (1, 1)),
    "no date": ({"cached_due_date": None}, (0, 0)),
    "custom status": ({"custom_grade_status_id": 3}, (0, 0)),
    "called late": ({"late_policy_status": "late"}, (0, 0)),
    "teacher's mark": (MARKED | {"score": 10.0, "grader_id": 9}, (1, 0)),
    "teacher's zero": (MARKED | {"score": 0.0, "grader_id": 9}, (0, 0)),
    "unassigned": ({"workflow_state": "deleted"}, (0, 0)),
    "dropped later": ({"workflow_state": "deleted", "updated_at": at(19)}, (1, 1)),
}
USER = {name: number for number, name in enumerate(WORK, 101)}
HALF = {"start_at": at(15, 4), "restrict_enrollments_to_section_dates": True}


def course(id, **more):
    usual = {"sis_source_id": f"C{id}", "enrollment_term_id": 1, "workflow_state": "available"}
    return {"id": id, "restrict_enrollments_to_course_dates": False} | usual | more


def member(course, user, state="active", when=JOINED, section=None, **more):
    places = {"course_id": course, "course_section_id": section or course}
    return enrolment(1000 * course + user, user, state, updated_at=when, **places | more)


SITE = {
    "web_logs": [
        request(1, 101),
        request(2, 101, timestamp=at(6), web_application_action="activity_stream_summary"),
        request(
            3,
            101,
            timestamp=at(7),
            web_application_controller="tabs",
            web_application_action="index",
        ),
        request(
            4,
            101,
            timestamp=at(8),
            web_application_action=None,
            url="/api/v1/courses/10/activity_stream/summary",
        ),
        request(5, 1, course_id=20, timestamp=at(11)),
    ],
    "enrollment_terms": [{"id": 1, "start_at": at(19, 2), "end_at": at(31, 5)}],
    "courses": [
        course(10, start_at=at(1, 1)),
        course(
            20,
            workflow_state="completed",
            conclude_at=CONCLUDED,
            start_at=at(26, 2),
            restrict_enrollments_to_course_dates=True,
        ),
        course(30, workflow_state="completed", conclude_at=at(20, 5)),
        course(40),
        course(50),
    ],
    "course_sections": [
        {"id": 40, "course_id": 40},
        {"id": 41, "course_id": 40, "sis_source_id": "C40-B"} | HALF,
        {"id": 50, "course_id": 50} | HALF,
    ],
    "enrollments": [
        *(member(10, user) for user in list(USER.values())[:-1]),
        member(10, USER["dropped later"], "deleted", at(19)),
        member(10, 1, "completed", at(20), completed_at=at(12)),
        *(member(20, user, "deleted", CONCLUDED) for user in (1, 2)),
        member(20, 3, "completed", CONCLUDED, completed_at=at(14)),
        member(20, 4, "completed", CONCLUDED, completed_at=CONCLUDED),
        *(member(30, user, "completed", at(20, 5)) for user in (1, 2)),
        member(40, 1),
        member(40, 2, section=41),
        member(50, 1),
    ],
    "assignments": [assignment(1, created_at=JOINED), assignment(2, context_id=20)],
    "submissions": [
        *(submission(1, USER[name], **cells) for name, (cells, _) in WORK.items()),
        submission(2, 2, course_id=20, workflow_state="deleted", updated_at=at(16)),
    ],
}
FACTS = {
    "courses": "SELECT course_id, strftime(COLUMNS('_date$'), '%m-%d') FROM courses",
    "leavers": "SELECT course_id, student_id, day(withdrawn_on) FROM enrolments WHERE NOT passed",
    "sections": "SELECT course_id, student_id FROM enrolments WHERE course_id LIKE 'C40%'",
    "clicks": "SELECT day(date), clicks FROM daily_activity WHERE student_id = '101'",
    "marks": "SELECT student_id::INTEGER, score FROM marks",
    "terms": "FROM assessments",
    "hand-ins": "FROM submissions",
}


def facts(ctx):
    found = {name: rows(ctx, f"{query} ORDER BY ALL") for name, query in FACTS.items()}
    students = cohort(ctx.db, pl.DataFrame({"course_id": "C10", "as_of": date(2024, 3, 15)}))
    work = ctx.db.query("features/student_work", students=students)
    counted = work.select(pl.col("student_id").cast(int), "work_due", "work_missed").rows()
    return found | {"work": {user: tuple(counts) for user, *counts in counted}}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canvas")
    write(folder, SITE, ts=CONCLUDED)
    with ingested(folder, SETTINGS) as ctx:
        return folder, facts(ctx)


@pytest.fixture
def found(project):
    return project[1]


def test_missed_work_follows_canvass_rule_and_outlasts_a_drop(found):
    assert {name: found["work"][USER[name]] for name in WORK} == {
        name: counts for name, (_, counts) in WORK.items()
    }


def test_points_for_missing_work_are_no_mark(found):
    marks = {"handed in": 0.75, "policy's zero": 0, "teacher's mark": 0.5, "teacher's zero": 0}
    assert found["marks"] == [(USER[name], mark) for name, mark in marks.items()]


def test_background_requests_are_not_clicks(found):
    assert found["clicks"] == [(4, 1)]


def test_concluding_a_student_drops_them_and_concluding_a_course_moves_nobody(found):
    assert found["leavers"] == [
        ("C10", "1", 12),
        ("C10", "114", 19),
        # By their last request, the deletion of their submissions, and completed_at.
        ("C20", "1", 12),
        ("C20", "2", 16),
        ("C20", "3", 14),
    ]


def test_the_dates_are_those_that_hold_for_the_students(found):
    assert found["courses"] == [
        ("C10", "02-19", "05-31"),
        ("C20", "02-26", "05-31"),
        ("C30", "02-19", "05-31"),
        ("C40", "02-19", "05-31"),
        ("C40-B", "04-15", "05-31"),
        ("C50", "04-15", "05-31"),
    ]
    assert found["sections"] == [("C40", "1"), ("C40-B", "2")]


def test_every_version_of_an_enrolment_counts_and_a_later_stamp_moves_no_drop(tmp_path):
    tables = {name: SITE[name][:1] for name in ("web_logs", "courses")}
    write(tmp_path, tables | {"enrollments": [member(10, 1)]}, ts=at(1))
    for day, state in [(5, "deleted"), (8, "active"), (12, "inactive"), (20, "inactive")]:
        write(
            tmp_path, {"enrollments": [member(10, 1, state, at(day))]}, job=f"job_{day}", ts=at(day)
        )
    with staged(tmp_path, SETTINGS) as ctx:
        changes = "SELECT day(local_date(changed_at)), enrolled FROM staged.lms_enrolments"
        assert rows(ctx, f"{changes} ORDER BY changed_at") == [
            (1, True),
            (5, False),
            (8, True),
            (12, False),
        ]


AS_0_2_0_STORED_IT = f"""
CREATE TEMP MACRO seconds(text) AS epoch(text::TIMESTAMP);
UPDATE history.lms_courses SET ends_at = seconds('{CONCLUDED}') WHERE lms_course_id = '20';
DELETE FROM history.lms_courses WHERE lms_course_id = 'section:41';
UPDATE history.lms_enrolments SET lms_course_id = '40' WHERE lms_course_id = 'section:41';
UPDATE history.lms_enrolments SET changed_at = seconds('{CONCLUDED}')
    WHERE lms_course_id = '20' AND NOT enrolled;
DELETE FROM history.lms_enrolments
    WHERE NOT enrolled AND (lms_course_id, lms_user_id) IN (('10', '1'), ('20', '3'));
DELETE FROM history.assessments WHERE lms_user_id IN ('107', '108', '109', '110', '112');
INSERT INTO history.assessments VALUES ('canvas', '10', 'assign:1', '114', 'assignment',
    seconds('{at(9)}'), NULL, false, NULL, seconds('{at(9)}'), 0);
INSERT INTO history.marks VALUES
    ('canvas', '10', 'assign:1', '103', 0.5, true, seconds('{at(10)}'), 0);
INSERT INTO history.submissions VALUES
    ('canvas', '10', 'assign:1', '106', seconds('{at(4)}'), false, 0);
"""


def test_what_release_0_2_0_misread_is_put_right(project):
    folder, right = project
    with ingested(folder) as ctx:
        rows(ctx, AS_0_2_0_STORED_IT)
        older = memory.recall(ctx.db, ctx.settings, "canvas")
        older.assumptions, older.code = None, ""
        for file in older.files.values():
            file.read_with = ""
        memory.remember(ctx.db, "canvas", older)
    with ingested(folder) as ctx:
        assert facts(ctx) == right
