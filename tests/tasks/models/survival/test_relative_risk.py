import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

from stillhere.tasks.models.survival.relative_risk import fit_weights, probabilities


@pytest.fixture(scope="module")
def classes():
    """The first covariate's mean rises with the class's own hazard, which must not confound it."""
    rng = np.random.default_rng(0)
    number = np.repeat(np.arange(4), 8000)
    x = rng.normal(size=(number.size, 2)) + np.outer(number, [1, 0])
    hazard = 0.01 * (1 + number) * np.exp((x[:, 0] - number) * 0.6 - x[:, 1] * 0.3)
    return x, (rng.random(number.size) < -np.expm1(-hazard)).astype(float), number


def test_weights_recover_the_truth_and_agree_with_a_stratified_cox_model(classes):
    x, withdrew, number = classes
    rows = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "left": withdrew, "class": number, "t": 1.0})
    cox = CoxPHFitter().fit(rows, "t", "left", strata=["class"])
    weights = fit_weights(*classes, np.zeros(2))
    assert_allclose(weights, cox.params_, rtol=0.13)
    assert_allclose(weights, [0.6, -0.3], atol=0.1)


def test_a_covariate_that_is_constant_or_missing_gets_no_weight(classes):
    x, withdrew, number = classes
    padded = np.column_stack([x, number * 0.1, np.full(number.size, np.nan)])
    plain = fit_weights(*classes, np.zeros(2))
    assert_allclose(fit_weights(padded, withdrew, number, np.zeros(4)), [*plain, 0, 0], 1e-6)


def test_a_weight_never_takes_the_wrong_sign(classes):
    assert fit_weights(*classes, np.ones(2)).tolist() == [pytest.approx(0.55, abs=0.1), 0]


def test_probabilities_average_to_each_classs_chance_with_proportional_hazards(classes):
    x, _, number = classes
    chances = np.array([0.0, 0.02, 0.3, 0.9])
    p = probabilities(x, np.array([1.0, 0.0]), number, chances)
    assert_allclose(np.bincount(number, p) / np.bincount(number), chances, atol=1e-12)
    hazards, first = -np.log1p(-p[number == 1]), x[number == 1, 0]
    assert_allclose(hazards / hazards[0], np.exp(first - first[0]))
