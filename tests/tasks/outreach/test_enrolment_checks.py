from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.scoring.summary import summarise_students
from support.outreach import (
    START,
    SUNDAY,
    add_activity,
    add_work,
    after,
    listed,
    score,
    silent,
    university,
)
from support.project import rows

CHECKS = "SELECT student_id, reason, as_of FROM published.enrolment_checks ORDER BY ALL"


def score_day(ctx, risks, number, last_active):
    """Score day `number` of the course, where each student's last click is on a given day."""
    last = pl.col("student_id").replace_strict(last_active, return_dtype=pl.Int64)
    as_of = START + timedelta(number)
    days = (number - last).clip(0).fill_null(number + 1)
    columns = silent(days) | {"frequency": last.is_not_null().cast(int)}
    columns["last_active_date"] = pl.when(last.is_not_null()).then(columns["last_active_date"])
    score(ctx, as_of, risks, **columns)
    return as_of


@pytest.mark.thorough
@pytest.mark.parametrize("first_list", [0, 2, 6])
@pytest.mark.parametrize("replayed", [False, True])
def test_each_goes_once_and_in_time_whatever_day_the_lists_fall_on(tmp_path, first_list, replayed):
    last_active = {"busy": 99, "no-show": None, "stopped": 3}
    risks = {(student, "A"): 0.1 for student in last_active}
    ctx = university(tmp_path, risks, "[outreach]\ncapacity = 0")
    for number in range(first_list, 42, 7):
        as_of = score_day(ctx, risks, number, last_active)
        outreach.replay(ctx, [as_of]) if replayed else outreach.update(ctx, as_of)
    (*never, found_on), (*stopped, stopped_on) = rows(ctx, CHECKS)
    assert (never, stopped) == (["no-show", "never began"], ["stopped", "stopped"])
    assert 7 <= (found_on - START).days <= 13
    assert 21 <= (stopped_on - START).days - 3 < 28


def test_a_late_enrolment_has_its_own_first_week_and_a_replay_uses_up_nobody(tmp_path):
    last_active = {"busy": 99, "late": None, "no-show": None}
    risks = {(student, "A"): 0.9 for student in last_active}
    ctx = university(tmp_path, risks)
    rows(ctx, "UPDATE enrolments SET enrolled_on = ? WHERE student_id = 'late'", after(-3))
    outreach.replay(ctx, [score_day(ctx, risks, 27, last_active)])
    for number in (34, 41):
        outreach.update(ctx, score_day(ctx, risks, number, last_active))
    assert [(student, day) for student, _, day in rows(ctx, CHECKS)] == [
        ("late", after(7)),
        ("no-show", after(-7)),
        ("no-show", SUNDAY),
    ]


def test_a_student_who_returns_and_stops_again_goes_again(tmp_path):
    risks = {(student, "A"): 0.1 for student in ("busy", "s")}
    ctx = university(tmp_path, risks)
    for number, last in [(13, None), (20, 15), (41, 15), (48, 15), (69, 50), (76, 50), (83, 50)]:
        outreach.update(ctx, score_day(ctx, risks, number, {"busy": 99, "s": last}))
    assert [(reason, (day - START).days) for _, reason, day in rows(ctx, CHECKS)] == [
        ("never began", 13),
        ("stopped", 41),
        ("stopped", 76),
    ]


def test_a_student_with_no_account_goes_once_unless_the_whole_class_has_none(tmp_path):
    risks = {("busy", "A"): 0.1, ("s", "A"): None, ("barred", "A"): None, ("t", "B"): None}
    ctx = university(tmp_path, risks)
    rows(ctx, "UPDATE enrolments SET has_account = student_id IN ('busy', 'barred')")
    rows(ctx, "UPDATE enrolments SET is_suspended = true WHERE student_id = 'barred'")
    frequency = pl.col("student_id").replace_strict({"busy": 1, "barred": 0}, default=None)
    for number in (6, 13, 20):
        score(ctx, START + timedelta(number), risks, frequency=frequency)
        outreach.update(ctx, START + timedelta(number))
    found = (
        "SELECT student_id, reason, note, silent_days FROM published.enrolment_checks ORDER BY 1"
    )
    assert rows(ctx, found) == [
        ("barred", "no account", "Their account on the learning platform is suspended", 14),
        ("s", "no account", "No account on the learning platform was found", 14),
    ]
    assert rows(ctx, "SELECT DISTINCT students FROM published.outreach_weeks") == [(1,)]


def test_a_student_whom_the_platform_unenrolled_goes_to_the_registrar_and_no_adviser(tmp_path):
    risks = {("busy", "A"): 0.1, ("s", "A"): None}
    ctx = university(tmp_path, risks)
    rows(ctx, "UPDATE enrolments SET unenrolled_on = '2024-03-03' WHERE student_id = 's'")
    status = pl.col("student_id").replace_strict({"busy": "scored", "s": "unenrolled_on_lms"})
    for number in (13, 20):
        score(ctx, START + timedelta(number), risks, status=status)
        outreach.update(ctx, START + timedelta(number))
    note = "The learning platform unenrolled them on 3 Mar, but the registrar still lists them"
    assert rows(ctx, "SELECT student_id, reason, note FROM published.enrolment_checks") == [
        ("s", "unenrolled", note)
    ]
    assert rows(ctx, "FROM published.outreach_list WHERE student_id = 's'") == []


def test_work_on_paper_shows_that_a_student_began(tmp_path):
    last_active = {"busy": 99, "clicked": 1, "lately": None, "keeps up": None, "gave up": None}
    risks = {(student, "A"): 0.5 for student in last_active}
    ctx = university(tmp_path, risks)
    marked = [
        ("lately", -30, -2),
        ("clicked", -5, -2),
        ("keeps up", -30, -25),
        ("gave up", -30, -25),
    ]
    add_work(ctx, [-30, -5], marked=marked)
    score_day(ctx, risks, 34, last_active)
    rows(ctx, "UPDATE published.student_scores SET work_missed = 0 WHERE student_id = 'keeps up'")
    outreach.update(ctx, SUNDAY)
    assert rows(ctx, "SELECT student_id, reason, note FROM published.enrolment_checks") == [
        ("clicked", "stopped", "No activity since 20 Feb. Work was handed in or marked on 22 Mar"),
        (
            "gave up",
            "stopped",
            "No activity since the course began. Work was handed in or marked on 28 Feb",
        ),
    ]
    assert "lately" in listed(ctx, SUNDAY)


def test_activity_before_a_course_began_is_not_being_busy_elsewhere(tmp_path):
    last_active = {"busy": 99, "no-show": None}
    risks = {("busy", "A"): 0.1, ("no-show", "A"): 0.9}
    ctx = university(tmp_path, risks | {("no-show", "last year"): 0.1})
    add_activity(ctx, [("no-show", "last year", -200)])
    outreach.update(ctx, score_day(ctx, risks, 13, last_active))
    notes = rows(ctx, "SELECT note FROM published.enrolment_checks")
    assert notes == [("No activity since the course began",)]


def test_the_check_and_the_summary_say_who_is_busy_in_another_course(tmp_path):
    risks = {("s", "A"): 0.9, ("s", "B"): 0.25, ("s", "C"): None, ("t", "A"): 0.1, ("u", "C"): None}
    ctx = university(tmp_path, risks)
    add_activity(ctx, [("s", "B", -2), ("s", "B", 1), ("t", "A", 0)])
    never = pl.col("risk_score") == 0.9
    last = pl.when(~never).then(SUNDAY)
    score(ctx, SUNDAY, risks, frequency=(~never).cast(int), last_active_date=last)
    outreach.update(ctx, SUNDAY)
    summarise_students(ctx, [SUNDAY])
    assert rows(ctx, "SELECT course_id, note FROM published.enrolment_checks") == [
        ("A", "No activity since the course began, but active in B on 22 Mar")
    ]
    assert rows(ctx, "SELECT * EXCLUDE as_of FROM published.student_summary") == [
        ("s", ["A", "B", "C"], "A", 0.9, 1.15, after(-2), "B"),
        ("t", ["A"], "A", 0.1, 0.1, SUNDAY, "A"),
        ("u", ["C"], None, None, None, None, None),
    ]
