import numpy as np
import pytest
from scipy.special import expit

from stillhere.tasks.models.returns.additive import Additive, Input
from stillhere.tasks.models.risk.logistic import Grouping


def test_it_finds_a_bent_curve_a_group_and_what_a_missing_value_means():
    rng, count = np.random.default_rng(1), 20_000
    x, group = rng.uniform(-2, 2, count), rng.choice(["a", "b"], count)
    x[rng.random(count) < 0.2] = np.nan
    truth = np.where(np.isnan(x), -1, 1 - np.abs(x)) + (group == "b")
    inputs = {"x": Input(x), "constant": Input(np.ones(count))}
    groups = [Grouping.of(group, 3)]
    model = Additive.fit(inputs, groups, rng.random(count) < expit(truth), np.ones(count))
    assert np.abs(expit(model.log_odds(inputs, groups)) - expit(truth)).mean() < 0.015
    assert model.part("x", x).mean() == pytest.approx(0, abs=0.01)
    assert list(model.curves) == ["x"]


def test_failing_more_is_never_better_whatever_a_small_sample_says():
    rng = np.random.default_rng(2)
    failed = rng.choice([0, 0.25, 0.5, 0.75, 1], 400)
    stayed = rng.random(400) < np.where(failed == 0.75, 0.95, 0.9 - 0.5 * failed)
    inputs, everyone = {"failed": Input(failed, is_share=True)}, Grouping.of(np.full(400, "all"), 3)
    heights = Additive.fit(inputs, [everyone], stayed, np.ones(400)).curves["failed"].heights
    assert (np.diff(heights) <= 0).all()
    assert heights[-1] < heights[0] - 1
