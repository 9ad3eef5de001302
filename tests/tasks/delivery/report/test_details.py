"""What is kept of finished courses gives the same report as making it again."""

import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import details, load
from support import blank
from support.outreach import SUNDAY, after

TWO_COURSES = f"""
USE published;
INSERT INTO courses (course_id, module, start_date, end_date, break_days)
VALUES ('PAST', 'M', '2023-07-17', '2023-11-19', []), ('NOW', 'M', '2024-02-19', '2024-06-23', []);
INSERT INTO enrolment_history (as_of, course_id, student_id, state, enrolled_on)
SELECT start_date, course_id, unnest(['a', 'b']), 'enrolled', start_date FROM courses;
INSERT INTO daily_activity
SELECT course_id, unnest(['a', 'old']), start_date + unnest([1, 2]), 3 FROM courses;
INSERT INTO deadlines
SELECT start_date, course_id, 'essay', NULL, 'assignment', start_date + 9, true, NULL FROM courses;
INSERT INTO deadlines
VALUES ('2023-12-01', 'PAST', 'essay', 'b', 'assignment', '{after(1)}', true, NULL);
INSERT INTO student_work
SELECT start_date + 8, course_id, 'essay', 'a', 'marked', 0.5, true FROM courses;
INSERT INTO student_scores (as_of, course_id, student_id, status, duration, p_fail, run_id)
SELECT start_date + 6, course_id, 'a', 'scored', 7, 0.25, 'first' FROM courses;
"""
# A change of facts comes with a new digest of them.
NEWS = "; INSERT INTO main.fact_digests VALUES ('PAST', NULL, '2023-08-01', 1, 0, 0, 0, 0)"
CHANGES = [
    "UPDATE daily_activity SET clicks = 50" + NEWS,
    "UPDATE courses SET break_days = [start_date + 3]" + NEWS,
    "UPDATE courses SET end_date = end_date - 7",
    "UPDATE student_work SET mark = 0.7" + NEWS,
    "UPDATE deadlines SET due_on = due_on + 1 WHERE student_id IS NULL" + NEWS,
    "UPDATE deadlines SET title = 'Essay' WHERE student_id IS NULL",
    "UPDATE student_scores SET p_fail = 0.5, run_id = 'second'",
    "INSERT INTO student_ids BY NAME SELECT 'old' AS person_id, "
    "unnest(['old', 'a']) AS student_id, unnest([1, 2]) AS position",
    "UPDATE enrolment_history SET enrolled_on = '2024-03-10' WHERE student_id = 'a'; "
    "DELETE FROM student_work",
    "UPDATE enrolment_history SET enrolled_on = '2023-07-17' WHERE student_id = 'a'",
]


@pytest.fixture
def db():
    with blank.in_memory() as db:
        db.connection.execute(TWO_COURSES)
        yield db


def enrolments(db, store, as_of=SUNDAY):
    published = Published(db, as_of, as_of)
    return load(published, published.rows("scored_dates"), None, store).enrolments


def test_only_running_courses_are_made_again(db):
    first = enrolments(db, db)
    db.connection.execute("UPDATE daily_activity SET clicks = 50")
    differs = enrolments(db, db)["activity"] != first["activity"]
    assert set(first.filter(differs)["course_id"]) == {"NOW"}


@pytest.mark.thorough
def test_every_change_to_a_finished_course_shows(db):
    before = enrolments(db, db)
    # The last change is only that b's deadline has come.
    steps = [*((change, SUNDAY) for change in CHANGES), ("SELECT 1", after(1))]
    for change, as_of in steps:
        db.connection.execute(change).fetchall()
        fresh = enrolments(db, None, as_of)
        assert_frame_equal(enrolments(db, db, as_of), fresh)
        past = [rows.filter(course_id="PAST").select(details._DETAILS) for rows in (before, fresh)]
        assert not past[0].equals(past[1]), change
        before = fresh


def test_nothing_stays_of_a_student_who_is_gone(db):
    enrolments(db, db)
    db.connection.execute("DELETE FROM enrolment_history WHERE student_id = 'b'")
    enrolments(db, db)
    assert db.connection.sql("SELECT student_id FROM cache.report_details").fetchall() == [("a",)]
