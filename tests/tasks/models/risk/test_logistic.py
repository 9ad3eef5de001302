import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from stillhere.tasks.models.risk.logistic import Grouping, fit_logistic

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(3000, 3))
GROUP = RANDOM.integers(0, 4, 3000)
FAILED = 1.0 * (RANDOM.random(3000) < expit(INPUTS @ [1, -0.5, 0] + 0.4 * GROUP - 0.6))
WEIGHT = RANDOM.uniform(0.2, 1, 3000)


def test_it_agrees_with_scikit_learn_given_the_groups_as_scaled_columns():
    fit = fit_logistic(INPUTS, FAILED, WEIGHT, np.zeros(3), 0.1, [Grouping(GROUP, 4, 0.3)])
    columns = np.column_stack([0.1 * INPUTS, 0.3 * np.eye(4)[GROUP], np.full(3000, 5)])
    peer = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1000)
    peer.fit(columns, FAILED, sample_weight=WEIGHT)
    assert fit.weights == pytest.approx(0.1 * peer.coef_[0, :3], abs=1e-3)
    assert fit.log_odds == pytest.approx(peer.decision_function(columns), abs=1e-3)


def test_a_weight_cannot_cross_to_the_wrong_side_of_zero():
    fit = fit_logistic(INPUTS, FAILED, WEIGHT, np.array([1, 1, 0]), 1, [])
    assert fit.weights[0] > 0.8
    assert fit.weights[1] == 0
