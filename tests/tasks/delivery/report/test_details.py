"""What is kept of finished courses gives the same report as making it again."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.delivery.report import folders
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import details, load
from stillhere.tasks.warehouse import Warehouse
from support.outreach import SUNDAY, after, settings_in

TWO_COURSES = f"""
USE published;
INSERT INTO courses (course_id, module, start_date, end_date, break_days)
VALUES ('PAST', 'M', '2023-07-17', '2023-11-19', []), ('NOW', 'M', '2024-02-19', '2024-06-23', []);
INSERT INTO enrolment_history (as_of, course_id, student_id, state, enrolled_on)
SELECT start_date, course_id, unnest(['a', 'b']), 'enrolled', start_date FROM courses;
INSERT INTO daily_activity
SELECT course_id, unnest(['a', 'old']), start_date + unnest([1, 2]), 3 FROM courses;
INSERT INTO deadlines
SELECT start_date, course_id, 'essay', NULL, 'assignment', start_date + 9, true FROM courses;
INSERT INTO deadlines VALUES ('2023-12-01', 'PAST', 'essay', 'b', 'assignment', '{after(1)}', true);
INSERT INTO student_work
SELECT start_date + 8, course_id, 'essay', 'a', 'marked', 0.5, true FROM courses;
INSERT INTO student_scores (as_of, course_id, student_id, status, duration, p_fail, run_id)
SELECT start_date + 6, course_id, 'a', 'scored', 7, 0.25, 'first' FROM courses;
"""
CHANGES = [
    "UPDATE daily_activity SET clicks = 50",
    "UPDATE courses SET break_days = [start_date + 3]",
    "UPDATE courses SET end_date = end_date - 7",
    "UPDATE student_work SET mark = 0.7",
    "UPDATE deadlines SET due_on = due_on + 1 WHERE student_id IS NULL",
    "UPDATE student_scores SET p_fail = 0.5, run_id = 'second'",
    "INSERT INTO student_ids BY NAME SELECT 'old' AS person_id, "
    "unnest(['old', 'a']) AS student_id, unnest([1, 2]) AS position",
    "UPDATE enrolment_history SET enrolled_on = '2024-03-10' WHERE student_id = 'a'; "
    "DELETE FROM student_work",
    "UPDATE enrolment_history SET enrolled_on = '2023-07-17' WHERE student_id = 'a'",
]


@pytest.fixture
def db():
    with Warehouse.in_memory() as db:
        db.connection.execute(TWO_COURSES)
        yield db


def enrolments(db, store, as_of=SUNDAY):
    published = Published(db, as_of, as_of)
    return load(published, published.rows("scored_dates"), None, store).enrolments


def test_only_running_courses_are_made_again(db, tmp_path, monkeypatch):
    first, made, make = enrolments(db, tmp_path / "kept"), set(), details._make

    def watched(published, wanted, *others):
        made.update(wanted["course_id"])
        return make(published, wanted, *others)

    monkeypatch.setattr(details, "_make", watched)
    assert_frame_equal(enrolments(db, tmp_path / "kept"), first)
    assert made == {"NOW"}


def test_every_change_to_a_finished_course_shows(db, tmp_path):
    before = enrolments(db, tmp_path / "kept")
    # The last change is only that b's deadline has come.
    steps = [*((change, SUNDAY) for change in CHANGES), ("SELECT 1", after(1))]
    for number, (change, as_of) in enumerate(steps):
        db.connection.execute(change).fetchall()
        fresh = enrolments(db, tmp_path / str(number), as_of)
        assert_frame_equal(enrolments(db, tmp_path / "kept", as_of), fresh)
        past = [rows.filter(course_id="PAST").select(details._DETAILS) for rows in (before, fresh)]
        assert not past[0].equals(past[1]), change
        before = fresh


def test_a_damaged_file_is_made_again(db, tmp_path):
    store = tmp_path / "kept"
    first, whole = enrolments(db, store), store.read_bytes()
    store.write_bytes(whole[:-50])
    assert_frame_equal(enrolments(db, store), first)
    assert store.read_bytes() == whole


def test_nothing_stays_of_a_student_who_is_gone(db, tmp_path):
    settings = settings_in(tmp_path)
    settings.reports_dir.mkdir()
    store = settings.reports_dir / folders.FINISHED_COURSES
    enrolments(db, store)
    db.connection.execute("DELETE FROM enrolment_history WHERE student_id = 'b'")
    enrolments(db, store)
    assert pl.read_parquet(store)["student_id"].to_list() == ["a"]

    store.with_suffix(".partial").touch()
    folders.drop_finished_courses(settings)
    assert list(settings.reports_dir.iterdir()) == []
