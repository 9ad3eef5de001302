import polars as pl
import pytest

from stillhere.tasks import outreach
from support.outreach import END, SUNDAY, after, listed, revise, score, university
from support.project import rows

RISKS = {(f"s{n}", "A"): 1 - n / 20 for n in range(1, 9)}


@pytest.fixture
def ctx(tmp_path):
    return university(tmp_path, RISKS, "[outreach]\ncapacity = 2")


def night(ctx, as_of, risks=RISKS, replayed=False, **columns):
    score(ctx, as_of, risks, **columns)
    outreach.replay(ctx, [as_of]) if replayed else outreach.update(ctx, as_of)
    return listed(ctx, as_of)


def test_a_student_is_listed_once_for_their_riskiest_course(tmp_path):
    risks = {("b", "A"): 0.5, ("b", "B"): 0.9, ("b", "C"): 0.7, ("c", "A"): 0.8, ("a", "B"): 0.85}
    risks |= {("unscored", "A"): None}
    ctx = university(tmp_path, risks)
    night(ctx, SUNDAY, risks)
    assert listed(
        ctx, SUNDAY, "position, student_id, course_id, p_fail, other_courses, reasons"
    ) == [
        (1, "b", "B", 0.9, ["C", "A"], ["Quiet in B"]),
        (2, "a", "B", 0.85, [], ["Quiet in B"]),
        (3, "c", "A", 0.8, [], ["Quiet in A"]),
    ]


def test_a_list_is_issued_for_monday_morning_and_never_rewritten(ctx):
    assert night(ctx, SUNDAY) == ["s1", "s2"]
    reversed_risks = {key: 1 - risk for key, risk in RISKS.items()}
    assert night(ctx, SUNDAY, reversed_risks) == ["s1", "s2"]
    assert night(ctx, SUNDAY, reversed_risks, replayed=True) == ["s1", "s2"]
    assert [night(ctx, after(days)) for days in range(1, 8)] == [[]] * 6 + [["s3", "s4"]]


def test_the_week_counts_who_was_passed_over_and_who_had_no_place(ctx):
    assert [night(ctx, after(days)) for days in (1, 7, 21)] == [
        ["s1", "s2"],
        ["s3", "s4"],
        ["s5", "s6"],
    ]
    weeks = "SELECT in_cooldown, listed, waiting FROM published.outreach_weeks ORDER BY as_of"
    assert rows(ctx, weeks) == [(0, 2, 6), (2, 2, 4), (4, 2, 2)]


def test_an_empty_list_is_still_the_list_of_its_week(tmp_path):
    ctx = university(tmp_path, RISKS)
    assert len(night(ctx, after(2))) == len(RISKS)
    assert night(ctx, after(14)) == []
    assert night(ctx, after(17)) == []


def test_replayed_lists_follow_each_other_and_count_for_no_issued_list(ctx):
    assert night(ctx, SUNDAY, replayed=True) == ["s1", "s2"]
    assert night(ctx, after(1), replayed=True) == []
    assert night(ctx, after(7), replayed=True) == ["s3", "s4"]
    assert night(ctx, after(7)) == ["s1", "s2"]
    assert listed(ctx, SUNDAY, "replayed") == [True, True]
    assert listed(ctx, after(7), "replayed") == [False, False]


def test_a_run_for_a_date_before_an_issued_list_is_a_replay(ctx):
    night(ctx, after(7))
    assert night(ctx, SUNDAY) == ["s1", "s2"]
    assert listed(ctx, SUNDAY, "replayed") == [True, True]


def test_the_change_is_against_a_week_before_and_a_score_of_the_same_kind(ctx):
    score(ctx, after(-8), {("s1", "A"): 0.1, ("s2", "A"): 0.1})
    cold = pl.when(pl.col("student_id") == "s1").then(pl.col("risk_score"))
    score(ctx, after(-7), {("s1", "A"): 0.6, ("s2", "A"): 0.6}, p_fail=cold)
    score(ctx, after(-6), {("s1", "A"): 0.2, ("s2", "A"): 0.2})
    night(ctx, SUNDAY)
    assert listed(ctx, SUNDAY, "risk_change") == [pytest.approx(0.35), None]


def test_later_nights_mark_withdrawals_and_take_a_wrong_mark_back(ctx):
    marks = "withdrawn_on, withdrawal_known_on"
    revise(ctx, "s1", "A", after(3), "withdrawn", after(1))
    revise(ctx, "s1", "A", after(5), "enrolled")
    revise(ctx, "s2", "A", after(4), "withdrawn")
    night(ctx, SUNDAY)
    assert listed(ctx, SUNDAY, marks) == [(None, None)] * 2
    night(ctx, after(4))
    assert listed(ctx, SUNDAY, marks) == [(after(1), after(3)), (None, after(4))]
    night(ctx, after(2))
    assert listed(ctx, SUNDAY, marks) == [(after(1), after(3)), (None, after(4))]
    night(ctx, after(5))
    assert listed(ctx, SUNDAY, marks) == [(None, None), (None, after(4))]


def test_a_held_course_stands_on_its_last_scores_less_those_who_left(tmp_path):
    held = {("held", "B"): 0.99, ("left", "B"): 0.98}
    ctx = university(tmp_path, RISKS | held, "[outreach]\ncapacity = 2")
    score(ctx, after(-2), held)
    revise(ctx, "left", "B", after(-1), "withdrawn", after(-1))
    outreach.update(ctx, SUNDAY)
    assert listed(ctx, SUNDAY) == [], "with no fresh score at all, the list waits"
    night(ctx, after(1))
    assert listed(ctx, after(1), "student_id, scored_on") == [("held", after(-2)), ("s1", after(1))]


@pytest.mark.parametrize(("setting", "size"), [("min_risk = 0.83", 3), ("capacity = 0", 0)])
def test_places_can_be_left_empty(tmp_path, setting, size):
    assert len(night(university(tmp_path, RISKS, f"[outreach]\n{setting}"), SUNDAY)) == size


def test_nobody_is_listed_for_a_course_on_its_last_day(ctx):
    assert night(ctx, END) == []
