from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere import sql
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.measures import marks_elsewhere
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse import ledger, results
from support import blank
from support.oulad import AS_OF

START = date(2024, 2, 1)
FOR_GOOD = {"known_from": date(2000, 1, 1), "known_until": date.max}


def day(number):
    return START + timedelta(number)


@pytest.fixture
def db():
    with blank.in_memory() as warehouse:
        yield warehouse


def add(db, table, *rows, **shared):
    db.insert(table, pl.DataFrame([{"course_id": "C"} | shared | row for row in rows]))


def measure(db, query, today, students="abc", duration=0, enrolled=None):
    enrolled_on = [day((enrolled or {}).get(student, 0)) for student in students]
    frame = pl.DataFrame({"student_id": list(students), "enrolled_on": enrolled_on})
    frame = frame.with_columns(course_id=pl.lit("C"), as_of=day(today), duration=duration)
    others, marks = marks_elsewhere(db, frame)
    offered = {"students": frame, "other_courses": others, "class_marks": marks}
    found = db.query(f"features/{query}", **sql.pick(f"features/{query}", offered))
    return found.rows_by_key("student_id", named=True, unique=True)


def set_work(db, name, due, weight=None, **more):
    row = {"assessment_id": name, "due_on": due and day(due), "weight": weight}
    add(db, "assessments", row | more, kind="assignment", **FOR_GOOD)


def hand_in(db, name, **days):
    rows = [{"student_id": student, "submitted_on": day(on)} for student, on in days.items()]
    add(db, "submissions", *rows, assessment_id=name, carried_over=False)


def mark(db, name, known=0, **scores):
    rows = [
        {"student_id": who, "score": score, "known_from": day(known)}
        for who, score in scores.items()
    ]
    add(db, "marks", *rows, assessment_id=name, known_until=date.max)


def test_work_is_missed_from_its_deadline_until_it_comes_in(db):
    set_work(db, "essay", 10)
    hand_in(db, "essay", a=8, b=9, c=12)
    seen = [measure(db, "student_work", today)["c"] for today in (9, 10, 12)]
    counts = [(row["work_due"], row["work_missed"], row["work_late"]) for row in seen]
    assert counts == [(0, 0, 0), (1, 1, 0), (1, 0, 1)]


def test_nobody_misses_work_that_is_optional_extended_on_paper_or_before_their_time(db):
    set_work(db, "optional", 5)
    hand_in(db, "optional", a=4)
    set_work(db, "essay", 10)
    set_work(db, "essay", 30, student_id="c")
    hand_in(db, "essay", a=9, b=9)
    mark(db, "essay", d=0.7)
    found = measure(db, "student_work", 20, "abcdef", enrolled={"e": 15})
    assert [student for student in sorted(found) if found[student]["missed_share"]] == ["f"]
    assert found["f"]["usual_work_missed"] == 1
    # The published count goes by deadlines, so it has the optional piece too.
    assert [found[student]["work_missed"] for student in "abcdef"] == [0, 1, 1, 1, 0, 2]


def test_work_counts_only_for_those_of_whom_it_is_surely_required(db):
    set_work(db, "stream", 10, required=False)
    for student in "ab":
        set_work(db, "stream", 10, student_id=student, required=True)
    set_work(db, "essay", 10)
    set_work(db, "essay", 10, student_id="c", required=False)
    mark(db, "essay", c=0.0)
    set_work(db, "unsure", 10, required=None)
    for name in ("stream", "essay", "unsure"):
        hand_in(db, name, a=9)
    found = measure(db, "student_work", 20, "abcd")
    counts = [(row["work_due"], row["work_missed"]) for _, row in sorted(found.items())]
    assert counts == [(2, 0), (2, 2), (0, 0), (1, 1)]
    assert found["b"]["required_uptake"] == 0.5
    assert found["c"]["lowest_score"] is None


def test_work_that_nobody_hands_in_is_missed_but_tells_the_models_nothing(db):
    set_work(db, "essay", 10)
    hand_in(db, "essay", a=9, b=9)
    before = measure(db, "student_work", 20)
    set_work(db, "report", 15)
    add(db, "assessments", {"assessment_id": "final", "due_on": day(16)}, kind="exam", **FOR_GOOD)
    assert measure(db, "student_work", 20) == {
        student: row
        | {"work_due": 2, "work_missed": 1 + (student == "c"), "missed_piece": "report"}
        for student, row in before.items()
    }


def test_a_zero_for_missing_work_does_not_put_off_its_being_missed(db):
    set_work(db, "essay", 10)
    hand_in(db, "essay", a=9, b=9)
    mark(db, "essay", known=12, c=0.0)
    assert measure(db, "student_work", 12)["c"]["work_missed"] == 1


def test_work_with_no_deadline_is_due_once_most_have_done_it(db):
    set_work(db, "quiz", None)
    hand_in(db, "quiz", a=3, b=6)
    seen = [measure(db, "student_work", today)["c"] for today in (5, 6)]
    assert [(row["usual_work_missed"], row["work_missed"]) for row in seen] == [(0, 0), (1, 0)]


@pytest.mark.parametrize("due", [10, None])
def test_work_on_paper_is_missed_only_once_its_marking_has_settled(db, due):
    set_work(db, "test", due)
    mark(db, "test", known=12, a=0.9, b=0.6, c=0.5)
    mark(db, "test", known=16, d=0.7)
    seen = [measure(db, "student_work", today, "abcde") for today in (12, 22, 23)]
    assert [found["e"]["usual_work_missed"] for found in seen] == [0, 0, 1]
    assert [found["e"]["work_behind"] for found in seen] == [None, None, 0.8]
    assert [found["a"]["mean_score"] for found in seen] == [0.9] * 3


def test_a_mark_counts_once_known_and_against_those_for_the_same_piece(db):
    set_work(db, "essay", 10)
    hand_in(db, "essay", a=9, b=9, c=9)
    mark(db, "essay", known=15, a=0.9, b=0.7, c=0.4)
    assert measure(db, "student_work", 14)["c"]["mean_score"] is None
    row = measure(db, "student_work", 15)["c"]
    found = [row[name] for name in ("mean_score", "mean_gap", "shortfall", "last_standing")]
    assert found == pytest.approx([0.4, -0.3, 0.1, 1 / 6], abs=1e-6)


def test_all_or_nothing_marks_are_discounted_and_practice_marks_ignored(db):
    set_work(db, "tick", 10, weight=0.0)
    mark(db, "tick", a=1.0, b=1.0, c=0.0)
    assert measure(db, "student_work", 20)["c"]["mean_gap"] == pytest.approx(-9 / 32, abs=1e-3)
    set_work(db, "essay", 40, weight=50.0)
    hand_in(db, "tick", c=9)
    assert measure(db, "student_work", 20)["c"]["mean_gap"] is None


def test_windows_count_teaching_days_and_a_break_adds_at_most_one(db):
    teaching = [*range(1, 11), *[10] * 14, 11, 12]
    days = [{"date": day(n), "teaching_day": t, "planned_day": t} for n, t in enumerate(teaching)]
    add(db, "course_days", *days, is_break=False, is_gap=False)
    kinds = {f"{kind}_clicks": 0 for kind in ("home", "content", "forum", "quiz", "assignment")}
    visits = [{"date": day(number)} for number in (-3, 0, 6, 12, 15, 25)]
    add(db, "daily_activity", *visits, student_id="a", clicks=10, objects=1, **kinds)
    found = measure(db, "student_activity", 24, duration=11)
    names = ("active_days_7d", "active_days_14d", "clicks_7d", "days_before_start")
    assert [found["a"][name] for name in names] == [2, 3, 30, 1]
    assert [found["b"][name] for name in names] == [0, 0, 0, 0]


def test_the_record_is_of_other_courses_results_known_by_then(db):
    spans = {"C": ("M", 0, 100), "old": ("M", -200, -100), "slow": ("N", -110, -5)}
    for course, (module, start, end) in spans.items():
        dates = {"start_date": day(start), "end_date": day(end)}
        add(db, "courses", dates, course_id=course, module=module, on_lms=True, logs_complete=True)
    add(
        db,
        "enrolments",
        {"course_id": "C", "passed": True, "gpa": 9.0},
        {"course_id": "old", "passed": False, "gpa": 0.0},
        {"course_id": "slow", "passed": True, "gpa": 4.0, "known_from": day(16)},
        student_id="a",
        state="enrolled",
        has_account=True,
        enrolled_on=day(-200),
        **FOR_GOOD,
    )
    names = ("previous_attempts", "courses_failed", "courses_passed", "prior_gpa")
    seen = [measure(db, "student_record", today, "a")["a"] for today in (15, 16)]
    assert [[row[name] for name in names] for row in seen] == [[1, 1, 0, 0], [1, 1, 1, 2]]


def test_marks_elsewhere_are_quoted_by_term_and_only_if_surely_released(db):
    for course, start, score, released in [
        ("C", 0, 0.5, True),
        ("beside", 0, 0.7, True),
        ("unsure", 0, 0.0, False),
        ("old", -200, 0.1, True),
    ]:
        dates = {"start_date": day(start), "end_date": day(start + 100)}
        add(db, "courses", dates, course_id=course, module=course, on_lms=True, logs_complete=True)
        pair = [{"student_id": "a"}, {"student_id": "b"}]
        shared = {"course_id": course} | FOR_GOOD
        add(
            db, "enrolments", *pair, state="enrolled", has_account=True, enrolled_on=START, **shared
        )
        scores = [pair[0] | {"score": score}, pair[1] | {"score": 0.5}]
        add(db, "marks", *scores, assessment_id="essay", release_known=released, **shared)
    row = measure(db, "student_record", 20, "a")["a"]
    assert [row["gap_in_current_courses"], row["gap_in_earlier_courses"]] == [0.1, -0.2]

    # The finished course's marks are kept from night to night, until one is corrected.
    db.connection.execute(
        "UPDATE marks SET known_until = ? WHERE course_id = 'old' AND student_id = 'a'", [day(22)]
    )
    corrected = FOR_GOOD | {"course_id": "old", "known_from": day(22), "score": 0.9}
    add(db, "marks", corrected, student_id="a", assessment_id="essay", release_known=True)
    add(db, "fact_digests", {"course_id": "old", "known_on": day(22), "digest": 1})
    later = [measure(db, "student_record", today, "a")["a"] for today in (21, 22, 23)]
    assert [row["gap_in_earlier_courses"] for row in later] == [-0.2, 0.2, 0.2]


@pytest.mark.thorough
def test_a_snapshot_is_the_same_alone_among_others_and_from_the_cache(small, monkeypatch):
    tonight = snapshots.running(small.db, AS_OF)
    alone = student_features(small, tonight)
    assert_frame_equal(student_features(small, tonight), alone, check_exact=True)
    ledger.outdate(small.db, results.SCORING)
    monkeypatch.setattr("stillhere.tasks.features.measures._STUDENTS_PER_QUERY", 1500)
    together = student_features(small, snapshots.checkpoints(small.db, tonight["course_id"]))
    assert_frame_equal(together.filter(as_of=AS_OF), alone, check_exact=True)
