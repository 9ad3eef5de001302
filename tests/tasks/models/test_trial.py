import numpy as np
import pytest
from scipy import stats

from stillhere.tasks.models.trial import estimate_effect

OUTCOMES = {
    "days": lambda random, risk, lift: random.binomial(28, (1 - risk) ** 2 / 2 + lift / 28),
    "passing": lambda random, risk, lift: random.random(len(risk)) < 0.8 * (1 - risk) + lift,
    "rare": lambda random, risk, lift: random.random(len(risk)) < 0.1 * risk + lift,
}


def trials(outcome, students, lift, repetitions=1500):
    """Later entrants are at less risk and more often held out, which would fool a plain mean."""
    random = np.random.default_rng(0)
    late = np.arange(students) >= students / 2
    chance = np.where(late, 0.6, 0.8)
    for _ in range(repetitions):
        risk = random.beta(4, 2, students) * np.where(late, 0.7, 1)
        treated = random.random(students) < chance
        values = OUTCOMES[outcome](random, risk, lift * treated).astype(float)
        noisy_risk = risk + random.normal(0, 0.1, students)
        yield estimate_effect(values, treated, chance, noisy_risk[:, None])


@pytest.mark.thorough
@pytest.mark.parametrize("students", [60, 600])
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_the_interval_covers_zero_when_there_is_no_effect(outcome, students):
    coverage = np.mean([effect.low < 0 < effect.high for effect in trials(outcome, students, 0)])
    # With a handful of events, the interval errs on the wide side.
    assert 0.935 <= coverage <= (1 if outcome == "rare" and students < 100 else 0.975)


@pytest.mark.parametrize(("outcome", "lift"), [("days", 1.5), ("passing", 0.1)])
def test_a_planted_effect_is_recovered(outcome, lift):
    effects = list(trials(outcome, 600, lift, 1000))
    assert np.mean([effect.estimate for effect in effects]) == pytest.approx(lift, rel=0.04)
    assert np.mean([effect.low < lift < effect.high for effect in effects]) > 0.93


def test_without_adjustment_it_has_the_standard_error_of_welch():
    values = np.random.default_rng(3).normal(size=40)
    treated = np.arange(40) < 25
    effect = estimate_effect(values, treated, np.full(40, 0.6), np.zeros((40, 1)))
    welch = stats.ttest_ind(values[treated], values[~treated], equal_var=False)
    assert effect.estimate / effect.margin * stats.t.ppf(0.975, 14) == pytest.approx(
        welch.statistic
    )


def test_arms_with_no_event_do_not_claim_certainty():
    effect = estimate_effect(
        np.zeros(200), np.arange(200) < 100, np.full(200, 0.5), np.ones((200, 1))
    )
    assert effect.estimate == 0
    assert effect.margin > 0.02


def test_rows_repeated_for_each_student_make_the_interval_no_narrower():
    rng = np.random.default_rng(0)
    outcome, treated = rng.normal(size=400), rng.random(400) < 0.5
    given = outcome, treated, np.full(400, 0.5), rng.normal(size=(400, 1))
    repeated = [np.repeat(each, 9, axis=0) for each in given]
    once = estimate_effect(*given).margin
    assert estimate_effect(*repeated).margin == pytest.approx(once / 3, rel=0.02)
    students = np.repeat(np.arange(400), 9)
    assert estimate_effect(*repeated, students).margin == pytest.approx(once, rel=0.02)
