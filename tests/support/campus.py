"""Rows for the scripted sources, for tests that follow a site through several nights."""

from stillhere.tasks.operations.runs.backlog import running_courses
from support.project import rows
from support.scripted import click, day, night, noon, record  # noqa: F401

# The first and last day of two terms, counted from the first one's start.
S1, S2 = (0, 111), (147, 258)
CLASS = ["a", "b", "c", "d"]


def course(lms_course_id, code, term=S1):
    dates = {"starts_at": noon(term[0]), "ends_at": noon(term[1])}
    return {"lms_course_id": lms_course_id, "code": code} | dates


def accounts(students, made=-50):
    """Accounts numbered from 1, in the order of the students."""
    return [
        {"lms_user_id": str(number), "student_id": student, "created_at": made and noon(made)}
        for number, student in enumerate(students, 1)
    ]


def visits(lms_course_id, *days, users=(1, 2, 3, 4)):
    return [click(user, number, lms_course_id) for number in days for user in users]


def roll(course_id, extract, students=CLASS, **facts):
    return [record(student, extract, course_id, **facts) for student in students]


def piece(lms_course_id, name, due, known=None):
    row = {
        "lms_course_id": lms_course_id,
        "assessment_id": name,
        "kind": "assignment",
        "required": True,
    }
    return row | {"due_at": noon(due), "known_at": known and noon(known)}


def hand_in(lms_course_id, name, user, number):
    row = {"lms_course_id": lms_course_id, "assessment_id": name, "lms_user_id": str(user)}
    return row | {"submitted_at": noon(number) + user}


def enrol(lms_course_id, number, users=(1, 2, 3, 4), enrolled=True):
    row = {"lms_course_id": lms_course_id, "changed_at": noon(number), "enrolled": enrolled}
    return [row | {"lms_user_id": str(user)} for user in users]


def calendars(ctx):
    query = "SELECT course_id, start_date - $1::DATE, end_date - $1::DATE FROM courses"
    return {course_id: (start, end) for course_id, start, end in rows(ctx, query, day(0))}


def active_days(ctx, course_id):
    query = """SELECT student_id, list(date - $1::DATE ORDER BY date) FROM daily_activity
        WHERE course_id = $2 GROUP BY ALL"""
    return dict(rows(ctx, query, day(0), course_id))


def work(ctx, course_id):
    """Each required piece's newest deadline, and who has handed it in."""
    query = """SELECT due_on - $1::DATE, (
            SELECT coalesce(list(student_id ORDER BY student_id), []) FROM submissions
            WHERE (course_id, assessment_id) = (piece.course_id, piece.assessment_id)
        )
        FROM assessments AS piece
        WHERE course_id = $2 AND student_id IS NULL AND required AND known_until = DATE '9999-12-31'
        ORDER BY ALL"""
    return rows(ctx, query, day(0), course_id)


def enrolled(ctx, course_id, number):
    query = """SELECT student_id FROM enrolments WHERE course_id = $2 AND state = 'enrolled'
        AND known_from <= $1 AND $1 < known_until ORDER BY ALL"""
    return [student for (student,) in rows(ctx, query, day(number), course_id)]


def scored_and_held(ctx, number):
    """The courses that a run for a day would score, and why it would hold others."""
    ctx.findings.clear()
    ctx.db.connection.execute("DELETE FROM outages")
    fresh = running_courses(ctx, day(number)).fresh["course_id"].to_list()
    return fresh, {f.course_id: f.message for f in ctx.findings if f.status == "held"}
