import polars as pl
import pytest

from stillhere.tasks import outreach
from support.outreach import (
    NEVER,
    SUNDAY,
    add_activity,
    add_work,
    after,
    listed,
    revise,
    score,
    silent,
    university,
)

ONE = {("s", "A"): 0.7}
NO_SIGN = {"work_missed": 0}


def night(ctx, as_of, risks, **columns):
    score(ctx, as_of, risks, **columns)
    outreach.update(ctx, as_of)
    return listed(ctx, as_of)


@pytest.mark.parametrize(
    ("columns", "marks", "signal", "sentence"),
    [
        (silent(7), {}, "gone quiet", "No activity since 17 Mar"),
        ({"work_missed": 2}, {}, "missed work", "Missed 2 of 3 pieces of work"),
        (
            {},
            {-30: 0.9, -20: 0.8, -1: 0.7},
            "marks fell",
            "Marks fell from an average of 85% to 70%",
        ),
        ({}, {-21: 0.35}, "marks fell", "A new mark of 35%"),
        (
            {"next_due_on": after(7), "p_miss_next": 0.6},
            {},
            "deadline near",
            "Work is due on 31 Mar, with a chance of 60% that it is never handed in",
        ),
        (
            {"next_due_on": after(7), "p_miss_next": 0.6, "ranks_only": True},
            {},
            "deadline near",
            "Work is due on 31 Mar, and may not be handed in",
        ),
        (silent(6), {}, None, None),
        ({}, {-30: 0.9, -22: 0.3}, None, None),
        ({}, {-9: 0.75, -1: 0.7, 1: 0.1}, None, None),
        ({"next_due_on": after(8), "p_miss_next": 0.6}, {}, None, None),
        ({"next_due_on": after(3), "p_miss_next": 0.1}, {}, None, None),
        ({"work_missed": None}, {}, None, None),
    ],
)
def test_only_a_student_with_a_reason_is_listed(tmp_path, columns, marks, signal, sentence):
    ctx = university(tmp_path, ONE)
    for days, mark in marks.items():
        row = {"course_id": "A", "student_id": "s", "assessment_id": str(days), "score": mark}
        dated = {"known_from": after(days), "known_until": NEVER, "release_known": True}
        ctx.db.insert("marks", pl.DataFrame(row | dated))
    night(ctx, SUNDAY, ONE, **NO_SIGN | columns)
    assert listed(ctx, SUNDAY, "signals, why_now") == ([([signal], [sentence])] if signal else [])


@pytest.mark.parametrize(
    ("last_came", "as_of", "sentence"),
    [
        (-16, SUNDAY, "Missed the last 2 sessions; the class missed 0"),
        (-16, after(-3), None),
        (-9, SUNDAY, None),
        (-16, after(28), None),
    ],
)
def test_a_student_who_clicks_but_has_stopped_coming_is_listed(
    tmp_path, last_came, as_of, sentence
):
    risks = {(student, "A"): 0.7 for student in "stuv"}
    ctx = university(tmp_path, risks)
    swipes = [
        {"course_id": "A", "student_id": student, "signal": "attendance", "date": after(day)}
        for student in "stuv"
        for day in (-23, -16, -9, -2)
        if student != "s" or day <= last_came
    ]
    ctx.db.insert("signal_days", pl.DataFrame(swipes).with_columns(events=1))
    night(ctx, as_of, risks, **NO_SIGN)
    expected = [("s", ["missed sessions"], [sentence])] if sentence else []
    assert listed(ctx, as_of, "student_id, signals, why_now") == expected


@pytest.mark.parametrize(
    ("due", "own_hand_ins", "sentence"),
    [
        (-21, [-10], "Missed 1 of 3 pieces of work"),
        (-22, [-10], None),
        (-22, [-25], "Missed 1 of 3 pieces of work, and has handed in nothing since 2 Mar"),
    ],
)
def test_work_missed_long_ago_is_no_reason_once_later_work_is_in(
    tmp_path, due, own_hand_ins, sentence
):
    risks = ONE | {("classmate", "A"): 0.1}
    ctx = university(tmp_path, risks)
    own = [("s", day, day) for day in own_hand_ins]
    add_work(ctx, [due, *own_hand_ins, 5], [("classmate", due, due), *own, ("s", 5, 1)])
    night(ctx, SUNDAY, risks)
    assert listed(ctx, SUNDAY, "why_now") == ([[sentence]] if sentence else [])


def test_an_excused_mark_and_work_that_may_not_be_theirs_are_no_reason(tmp_path):
    ctx = university(tmp_path, ONE)
    row = {"course_id": "A", "known_from": after(-1), "known_until": NEVER}
    excused = row | {"student_id": "s", "assessment_id": "excused"}
    pieces = [excused | {"required": False}, row | {"assessment_id": "next", "required": None}]
    ctx.db.insert(
        "assessments", pl.DataFrame(pieces).with_columns(kind=pl.lit("quiz"), due_on=after(3))
    )
    ctx.db.insert("marks", pl.DataFrame(excused | {"score": 0.0}))
    night(ctx, SUNDAY, ONE, **NO_SIGN, next_due_on=after(3), p_miss_next=0.6)
    assert listed(ctx, SUNDAY) == []


def test_those_slipping_away_go_first_and_those_who_have_gone_are_left_to_the_registrar(tmp_path):
    students = {
        "quiet": (0.7, 8),
        "around": (0.85, 1),
        "at the limit": (0.4, 0),
        "two weeks": (0.95, 14),
        "three weeks": (0.99, 21),
        "low risk": (0.39, 8),
    }
    risks = {(name, "A"): risk for name, (risk, _) in students.items()}
    days = pl.col("student_id").replace_strict({name: n for name, (_, n) in students.items()})
    found = night(university(tmp_path, risks), SUNDAY, risks, **silent(days))
    assert found == ["quiet", "around", "at the limit", "two weeks"]


def test_a_student_comes_back_only_when_clearly_worse_and_after_the_cooldown(tmp_path):
    ctx = university(tmp_path, ONE)
    risks = [0.4, 0.75, 0.65, 0.75, 0.75, 0.95]
    weeks = [night(ctx, after(7 * n), {("s", "A"): risk}) for n, risk in enumerate(risks)]
    assert [n for n, week in enumerate(weeks) if week] == [0, 3]
    assert [listed(ctx, after(n), "came_back") for n in (0, 21)] == [[None], ["worse"]]


def test_a_course_that_began_after_the_last_listing_is_a_new_matter(tmp_path):
    both = {("s", "A"): 0.7, ("s", "B"): 0.6}
    ctx = university(tmp_path, both)
    night(ctx, SUNDAY, ONE)
    assert [night(ctx, after(days), both) for days in (7, 14, 28)] == [[], ["s"], []]
    assert listed(ctx, after(14), "course_id, came_back") == [("B", None)]


def test_the_row_is_for_the_course_that_can_be_helped_and_tells_of_the_others(tmp_path):
    risks = {("s", "A"): 0.6, ("s", "B"): 0.99, ("s", "C"): 0.1, ("t", "A"): 0.5, ("t", "B"): 0.3}
    ctx = university(tmp_path, risks)
    add_activity(
        ctx, [("s", "A", -8), ("s", "C", -1), ("s", "C", 1), ("t", "A", -8), ("t", "B", -8)]
    )
    days = pl.col("risk_score").replace_strict({0.99: 30, 0.1: 1}, default=8)
    night(ctx, SUNDAY, risks, **NO_SIGN | silent(days))
    assert listed(ctx, SUNDAY, "course_id, other_courses, last_active_anywhere, why_now") == [
        ("A", ["B", "C"], after(-1), ["No activity since 16 Mar, but active in C on 23 Mar"]),
        ("A", ["B"], after(-8), ["No activity since 16 Mar, in this or any other course"]),
    ]


def test_a_result_that_comes_while_a_course_is_held_keeps_a_student_off(tmp_path):
    held = {("passed", "B"): 0.9, ("open", "B"): 0.8}
    ctx = university(tmp_path, ONE | held)
    score(ctx, after(-2), held)
    revise(ctx, "passed", "B", after(-1), "enrolled", passed=True)
    assert night(ctx, SUNDAY, ONE) == ["open", "s"]


def test_equal_risks_are_decided_by_a_repeatable_draw(tmp_path):
    risks = {(f"{n:03}", "A"): 0.5 for n in range(1000)}
    first, again, later = (
        night(university(tmp_path, risks), day, risks) for day in (SUNDAY, SUNDAY, after(7))
    )
    assert first == again != later
    assert 350 < sum(map(int, first)) / len(first) < 650


def test_a_class_that_makes_no_clicks_is_listed_on_its_work_alone(tmp_path):
    ctx = university(tmp_path, ONE)
    no_clicks = silent(35) | {"frequency": 0, "last_active_date": None}
    assert night(ctx, SUNDAY, ONE, **no_clicks | NO_SIGN) == []
    assert night(ctx, after(7), ONE, **no_clicks) == ["s"]
    assert not ctx.db.has_rows("published.enrolment_checks")


def test_not_having_enrolled_lists_a_student_who_is_passing_and_brings_one_back_once(tmp_path):
    risks = {
        ("failing", "A"): 0.9,
        ("passing", "A"): 0.1,
        ("passing", "B"): 0.2,
        ("so-so", "A"): 0.5,
    }
    ctx = university(tmp_path, risks)
    assert night(ctx, SUNDAY, {key: risks[key] for key in list(risks)[:1]}) == ["failing"]
    for days in (14, 28):
        late = pl.DataFrame({"student_id": ["failing", "passing"]}).with_columns(
            **{name: pl.lit(name) for name in ("term", "basis")},
            as_of=after(days),
            next_term=pl.lit("24S2"),
            p_return=0.8,
            reasons=[],
            enrolled_next=False,
            not_yet_enrolled=True,
        )
        ctx.db.insert("published.return_scores", late)
        night(ctx, after(days), risks)
    assert listed(ctx, after(14), "student_id, course_id, came_back, signals[-1]") == [
        ("failing", "A", "not yet enrolled", "not yet enrolled"),
        ("passing", "B", None, "not yet enrolled"),
        ("so-so", "A", None, "missed work"),
    ]
    assert "Has not enrolled for 24S2" in listed(ctx, after(14), "why_now[-1]")[0]
    assert listed(ctx, after(28)) == []
