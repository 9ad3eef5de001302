import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(3000, 3))
GROUP = RANDOM.integers(0, 4, 3000)
FAILED = 1.0 * (RANDOM.random(3000) < expit(INPUTS @ [1, -0.5, 0] + 0.4 * GROUP - 0.6))
WEIGHT = RANDOM.uniform(0.2, 1, 3000)
GROUPS = [Grouping.of(GROUP, 0.3)]


def prior(mean=0.0, spread=0.1, sign=0):
    return Prior(*(np.zeros(3) + each for each in (mean, spread, sign)))


def test_it_agrees_with_scikit_learn_given_the_groups_as_scaled_columns():
    fit = fit_logistic(INPUTS, FAILED, WEIGHT, prior(), GROUPS)
    columns = np.column_stack([0.1 * INPUTS, 0.3 * np.eye(4)[GROUP]])
    peer = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    expected = peer.fit(columns, FAILED, sample_weight=WEIGHT).coef_[0]
    assert fit.weights == pytest.approx(0.1 * expected[:3], abs=1e-8)
    assert fit.effects == pytest.approx(dict(enumerate(0.3 * expected[3:])), abs=1e-8)


def test_a_weight_held_at_zero_leaves_the_others_as_if_it_were_absent():
    fit = fit_logistic(INPUTS, FAILED, WEIGHT, prior(sign=[1, 1, 0]), GROUPS)
    without = fit_logistic(INPUTS * [1, 0, 1], FAILED, WEIGHT, prior(), GROUPS)
    assert fit.weights == pytest.approx(without.weights, abs=1e-8)
    assert fit.weights[1] == 0


def test_few_rows_leave_the_prior_and_many_overrule_even_a_wild_one():
    few = fit_logistic(INPUTS, FAILED, WEIGHT / 1e6, prior([2, 2, 2]), GROUPS)
    many = fit_logistic(INPUTS, FAILED, WEIGHT, prior([-30, 30, 30], spread=10), GROUPS)
    assert few.weights == pytest.approx([2, 2, 2], abs=1e-3)
    assert many.weights == pytest.approx([1, -0.5, 0], abs=0.1)
