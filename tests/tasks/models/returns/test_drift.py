import numpy as np
import pytest
from scipy.special import expit, logit

from stillhere.tasks.models.returns import drift

STUDENTS, TERMS = 3000, 16


@pytest.mark.parametrize("step", [0.05, 0.2])
def test_intervals_cover_a_rate_that_wanders_more_than_a_binomial_allows(step):
    rng, covered = np.random.default_rng(1), []
    day, season = 182.0 * np.arange(TERMS + 1), np.resize(["autumn", "spring"], TERMS + 1)
    for _ in range(300):
        level = 1.5 + np.cumsum(rng.normal(0, step / 2, TERMS + 1)) + rng.normal(0, step, TERMS + 1)
        rate = rng.binomial(STUDENTS, expit(level)) / STUDENTS
        every = drift.Shifts(day, season, logit(rate), 1 / (STUDENTS * rate * (1 - rate)))
        past = every.until(day[-2])
        p = expit(np.array([past.forecast(season[-1])]))
        variance, (error, freedom) = STUDENTS * p * (1 - p), past.error(day[-1])
        low, high = drift.interval(STUDENTS, STUDENTS * p, variance, variance**2 * error, freedom)
        covered.append(low[0] <= round(rate[-1] * STUDENTS) <= high[0])
    assert 0.85 <= np.mean(covered) <= 0.96


def test_the_spread_of_groups_is_told_from_chance():
    rng = np.random.default_rng(2)
    sizes = rng.integers(5, 500, 2000)
    stayed = rng.binomial(sizes, expit(logit(0.8) + rng.normal(0, 0.25, len(sizes))))
    spread = drift.group_variance(stayed - 0.8 * sizes, 0.16 * sizes) ** 0.5
    assert spread == pytest.approx(0.25, abs=0.02)
