import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

from stillhere.tasks.models.risk import metrics
from stillhere.tasks.models.risk.forest import permutation_losses


def test_auroc_agrees_with_scikit_learn_despite_ties():
    random = np.random.default_rng(0)
    failed = random.random(500) < 0.3
    score = random.poisson(1 + failed).astype(float)
    assert metrics.auroc(score, failed).value == pytest.approx(roc_auc_score(failed, score))


def test_the_interval_of_auroc_covers_the_truth():
    random, failed = np.random.default_rng(0), np.arange(200) < 60
    found = [metrics.auroc(random.normal(failed), failed) for _ in range(600)]
    truth = norm.cdf(2**-0.5)
    assert 0.92 < np.mean([low < truth < high for _, low, high in found]) < 0.975


@pytest.mark.parametrize("count", [0, 3, 20])
def test_a_share_has_wilsons_interval(count):
    peer = binomtest(count, 20).proportion_ci(method="wilson")
    assert metrics.share(count, 20) == pytest.approx((count / 20, *peer))


def test_students_tied_for_the_last_places_on_a_list_share_them():
    score, failed = np.array([9.0, 5, 5, 5, 5, 1]), np.array([1, 1, 0, 0, 0, 1], bool)
    assert metrics.failures_on_list(score, failed, 3) == 1 + 2 / 4


def test_calibration_errors_do_not_cancel():
    p, failed = np.repeat([0.2, 0.8], 50), np.repeat([False, True], 50)
    assert metrics.calibration_error(p, failed) == pytest.approx(0.2)


def test_shuffling_costs_only_the_columns_that_are_used():
    inputs = np.random.default_rng(0).normal(size=(2000, 2))
    losses = permutation_losses(lambda rows: rows[:, 0], inputs, inputs[:, 0] > 0, [[0], [1]], 0)
    assert losses == pytest.approx([0.5, 0], abs=0.03)
