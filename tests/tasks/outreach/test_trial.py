import numpy as np
import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.models.trial import estimate_effect
from stillhere.tasks.outreach import trial
from stillhere.tasks.outreach.weekly_list import choose
from support.outreach import END, NEVER, SUNDAY, after, listed, score, settings_in, university
from support.project import rows

RISKS = {(f"s{n:04}", "A"): 0.9 - n / 10_000 for n in range(4000)}
TRIAL = "[outreach]\ncapacity = {}\nholdout_share = {}\n"


def issue(ctx, as_of, replayed=False):
    score(ctx, as_of, RISKS)
    outreach.replay(ctx, [as_of]) if replayed else outreach.update(ctx, as_of)
    return listed(ctx, as_of)


def held(ctx, as_of):
    found = rows(ctx, "SELECT student_id FROM trial_entries WHERE held_out AND as_of = ?", as_of)
    return {student for (student,) in found}


def test_there_is_no_trial_by_default(tmp_path):
    ctx = university(tmp_path, RISKS)
    assert issue(ctx, SUNDAY) == [student for student, _ in RISKS][:50]
    assert trial.evaluate(ctx, END).is_empty()


def test_the_hold_out_fills_no_place_and_rests_like_the_listed(tmp_path):
    ctx = university(tmp_path, RISKS, TRIAL.format(800, 0.2))
    lists = [issue(ctx, after(days)) for days in (0, 7, 14)]
    assert [len(students) for students in lists] == [800] * 3
    assert len(held(ctx, SUNDAY)) == pytest.approx(200, abs=45)
    assert not held(ctx, SUNDAY) & held(ctx, after(7))
    assert not held(ctx, SUNDAY) & held(ctx, after(14))
    assert not held(ctx, SUNDAY) & set().union(*lists)


@pytest.mark.thorough
def test_a_student_keeps_their_arm_until_the_trial_is_renamed(tmp_path):
    ctx = university(tmp_path, RISKS, TRIAL.format(100, 0.2))
    first = issue(ctx, SUNDAY)
    assert issue(university(tmp_path, RISKS, TRIAL.format(100, 0.2)), SUNDAY) == first
    entered = pl.Series([*first, *held(ctx, SUNDAY)])
    arms = [student not in first for student in entered]
    ctx.settings = settings_in(tmp_path, TRIAL.format(100, 0.5))
    assert trial.held_out(ctx, entered).to_list() == arms
    ctx.settings = settings_in(tmp_path, TRIAL.format(100, 0.2) + 'trial_name = "second"')
    assert trial.held_out(ctx, entered).to_list() != arms


@pytest.mark.thorough
def test_calls_to_the_listed_do_not_change_how_either_arm_enters(tmp_path):
    (tmp_path / "made.csv").write_text("student_id,contacted_on\n")
    ctx = university(tmp_path, RISKS, TRIAL.format(100, 0.3) + 'contacts = "made.csv"')
    calls = "".join(f"{student},{after(1)},no answer\n" for student in issue(ctx, SUNDAY)[::2])
    (tmp_path / "made.csv").write_text(f"student_id,contacted_on,outcome\n{calls}")
    for days in (7, 14):
        issue(ctx, after(days))
    entered = rows(ctx, "SELECT DISTINCT student_id FROM trial_entries ORDER BY 1")
    assert len(entered) > 180
    assert entered == [(student,) for student, _ in RISKS][: len(entered)]


@pytest.mark.thorough
def test_a_trial_under_way_at_an_upgrade_is_reported_rule_by_rule(tmp_path):
    ctx = university(tmp_path, RISKS, TRIAL.format(100, 0.3))
    issue(ctx, SUNDAY)
    rows(ctx, "UPDATE trial_entries SET rule = 'highest risk'")
    for days in (7, 14):
        issue(ctx, after(days))
    (warning,) = ctx.findings
    assert (warning.status, warning.as_of) == ("warning", after(7))
    play_out(ctx, [])
    effects = trial.evaluate(ctx, END).filter(outcome="passed")
    assert effects.select("rule", "listed").rows() == [("highest risk", 100), ("in time", 200)]
    assert effects["verdict"].str.contains("earlier rule").to_list() == [True, False]


def test_a_replay_enters_nobody(tmp_path):
    ctx = university(tmp_path, RISKS, TRIAL.format(100, 0.2))
    issue(ctx, SUNDAY, replayed=True)
    assert trial.evaluate(ctx, END).is_empty()


def play_out(ctx, helped):
    """Being listed adds 2 active days, and takes 10 points off withdrawing and 15 off failing."""
    random = np.random.default_rng(4)
    students = pl.DataFrame({"student_id": [student for student, _ in RISKS]})
    boost = students["student_id"].is_in(helped).to_numpy()
    luck = random.random(len(students))
    left = luck < 0.2 - 0.1 * boost
    ctx.db.connection.execute("DELETE FROM enrolments")
    base = students.with_columns(
        course_id=pl.lit("A"), has_account=True, enrolled_on=after(-30), left=left
    ).with_columns(known=pl.when("left").then(after(10)).otherwise(END))
    enrolled = base.with_columns(
        known_from=after(-30), known_until=pl.col("known"), state=pl.lit("enrolled")
    )
    ended = base.with_columns(
        known_from=pl.col("known"),
        known_until=NEVER,
        state=pl.when("left").then(pl.lit("withdrawn")).otherwise(pl.lit("enrolled")),
        withdrawn_on=pl.when("left").then(after(10)),
        passed=luck > 0.6 - 0.15 * boost,
    )
    for versions in (enrolled, ended):
        ctx.db.insert("enrolments", versions.drop("left", "known"))
    kinds = [
        "clicks",
        "objects",
        *(f"{k}_clicks" for k in ["home", "content", "forum", "quiz", "assignment"]),
    ]
    for day in range(1, 41):
        active = students.filter(random.random(len(students)) < (6 + 2 * boost) / 28)
        ctx.db.insert(
            "daily_activity",
            active.with_columns(course_id=pl.lit("A"), date=after(day), **dict.fromkeys(kinds, 1)),
        )


def test_a_planted_effect_is_recovered_once_it_can_be_known(tmp_path):
    ctx = university(tmp_path, RISKS, TRIAL.format(900, 0.4))
    play_out(ctx, issue(ctx, SUNDAY) + issue(ctx, after(7)))
    assert trial.evaluate(ctx, after(27))["verdict"].str.starts_with("Too early").all()
    assert trial.evaluate(ctx, after(28))["listed"].to_list() == [900, 900, 0]
    effects = trial.evaluate(ctx, END)
    # The second week's entrants have their withdrawals within their 28 days too.
    for row, planted in zip(effects.iter_rows(named=True), [2, -0.1, 0.15], strict=True):
        assert row["low"] < planted < row["high"]
        assert row["verdict"].startswith(f"Being listed {'raised' if planted > 0 else 'lowered'}")
    assert rows(ctx, "SELECT count(*) FROM published.outreach_effects WHERE as_of = ?", END) == [
        (3,)
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("capacity", [5, 80])
def test_a_small_sample_is_called_too_small(tmp_path, capacity):
    ctx = university(tmp_path, RISKS, TRIAL.format(capacity, 0.3))
    issue(ctx, SUNDAY)
    play_out(ctx, [])
    assert trial.evaluate(ctx, END)["verdict"].str.contains("too small to tell").all()


def test_small_caseloads_do_not_favour_either_arm():
    """Each caseload ends on a listed student, its least at risk. That must not look like help."""
    random = np.random.default_rng(2)
    ranked = pl.DataFrame(
        {
            "caseload": np.tile(np.arange(20_000), 12).astype(str),
            "risk": np.repeat(np.linspace(1, 0, 12), 20_000),
            "held_out": random.random(240_000) < 0.3,
            "capacity": 2,
        }
    )
    chosen = choose(ranked, None)
    listed = ~chosen["held_out"].to_numpy()
    chance, nothing = np.full(len(chosen), 0.7), np.zeros((len(chosen), 1))
    effect = estimate_effect(chosen["risk"].to_numpy(), listed, chance, nothing)
    assert effect.low < 0 < effect.high
    assert effect.margin < 0.003
