import numpy as np
import pytest
from scipy.stats import norm

from stillhere.tasks.models.returns.failures import count_chances, fit_correlation


def failures(p, correlation, students=200_000):
    rng = np.random.default_rng(1)
    shared, own = rng.normal(size=(students, 1)), rng.normal(size=(students, len(p)))
    return (correlation**0.5 * shared + (1 - correlation) ** 0.5 * own < norm.ppf(p)).sum(axis=1)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.85])
def test_the_chance_of_each_count_is_that_of_a_simulation(correlation):
    rows = np.array([[0.1, 0.4, 0.9], [0.3, 0, 0], [0, 0, 0]])
    for p, chances in zip(rows, count_chances(rows, correlation), strict=True):
        simulated = np.bincount(failures(p, correlation), minlength=4) / 200_000
        assert chances == pytest.approx(simulated, abs=0.006)


@pytest.mark.parametrize("correlation", [0.2, 0.6])
def test_the_correlation_is_found_from_counts(correlation):
    failed = failures([0.2] * 4, correlation)
    assert fit_correlation(failed, np.full(len(failed), 4)) == pytest.approx(correlation, abs=0.02)
