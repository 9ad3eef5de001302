from typing import get_args

import numpy as np
import pytest
from scipy.special import ndtri

from stillhere.tasks.models import ParetoNBD, sampling
from stillhere.tasks.models.engagement.fitting import Optimiser
from stillhere.tasks.models.engagement.posterior import modes

pytestmark = pytest.mark.filterwarnings("error")

TRUTH = ParetoNBD(1.5, 4, 0.6, 60)


def simulated(students, seed=1, days=49):
    """In whole days, as a course's data come."""
    x, t_x, _ = TRUTH.simulate(np.full(students, days), seed)
    return x, np.ceil(t_x), days


@pytest.mark.parametrize("method", ["map", "mle"])
def test_optimisers_of_the_same_objective_agree(method):
    history = simulated(150)
    reached = [
        ParetoNBD.fit(*history, method, optimiser=optimiser).objective
        for optimiser in get_args(Optimiser)
    ]
    assert np.ptp(reached) < 0.01


def test_a_second_peak_is_found_when_it_is_the_higher():
    x, t_x, _ = ParetoNBD(2, 6, 1, 5000).simulate(np.full(600, 28), seed=3)
    history = np.append(x, np.zeros(25)), np.append(np.ceil(t_x), np.zeros(25)), 28
    evolved = ParetoNBD.fit(*history, optimiser="differential-evolution")
    assert ParetoNBD.fit(*history).objective == pytest.approx(evolved.objective, abs=0.01)


def test_neither_the_unit_of_time_nor_the_order_of_students_matters():
    x, t_x, T = simulated(200)
    days, weeks = ParetoNBD.fit(x, t_x, T), ParetoNBD.fit(x, t_x / 7, T / 7)
    np.testing.assert_allclose(days.model.p_alive(x, t_x, T), weeks.model.p_alive(x, t_x / 7, 7))
    np.testing.assert_allclose(days.p_alive_interval(), weeks.p_alive_interval(), atol=1e-6)
    assert ParetoNBD.fit(x[::-1], t_x[::-1], T).model == days.model


@pytest.mark.thorough
def test_intervals_cover_the_true_p_alive_nine_times_in_ten():
    covered = []
    for seed in range(100):
        x, t_x, _ = TRUTH.simulate(np.full(300, 49), seed)
        low, high = ParetoNBD.fit(x, t_x, 49).p_alive_interval()
        truth = TRUTH.p_alive(x, t_x, 49)
        covered.append(np.mean((low <= truth) & (truth <= high)))
    assert 0.85 <= np.mean(covered) <= 0.95


@pytest.mark.thorough
def test_every_route_to_the_posterior_agrees_with_plain_nested_sampling():
    history = simulated(300)
    fast = ParetoNBD.fit(*history)
    plain = sampling.nested(
        lambda point: fast.likelihood.values(point[None])[0],
        lambda cube: fast.prior.mean + fast.prior.sd * ndtri(cube),
        dimensions=4,
        seed=1,
        live_points=300,
    )
    draws = fast.likelihood.model_at(plain.draws[:, None]).p_alive(*history)
    expected = np.quantile(draws, [0.05, 0.95], axis=0)
    methods = "importance", "mcmc", "nested"
    weighed, chain, nested = (ParetoNBD.fit(*history, method) for method in methods)
    for fit in (fast, weighed, chain, nested):
        assert fit.converged
        assert np.mean(np.abs(fit.p_alive_interval() - expected).max(axis=0) < 0.02) >= 0.95
    assert abs(nested.posterior.log_evidence - plain.log_evidence) < 3 * plain.log_evidence_error
    errors = weighed.posterior.log_evidence_error, nested.posterior.log_evidence_error
    assert abs(weighed.posterior.log_evidence - nested.posterior.log_evidence) < 3 * np.hypot(
        *errors
    )
    assert chain.posterior.r_hat < 1.01
    assert chain.posterior.effective_size > 1000


def test_the_mode_of_a_skewed_posterior_is_not_its_mean():
    draws = np.random.default_rng(0).beta([9, 20], [3, 1], (5000, 2))
    np.testing.assert_allclose(modes(draws), [0.8, 1], atol=0.03)


def test_importance_sampling_takes_more_points_where_a_few_have_all_the_weight():
    T = np.full(40, 49)
    x, t_x, _ = ParetoNBD(r=0.3, alpha=10, s=0.5, beta=10).simulate(T, seed=1)
    weighed, chain = (ParetoNBD.fit(x, t_x, T, method) for method in ("importance", "mcmc"))
    assert weighed.converged
    assert np.abs(np.subtract(weighed.p_alive_interval(), chain.p_alive_interval())).max() < 0.08
