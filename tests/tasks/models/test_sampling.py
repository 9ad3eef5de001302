import numpy as np
import pytest
from scipy.signal import lfilter

from stillhere.tasks.models.sampling import effective_size, metropolis, nested, r_hat

COVARIANCE = np.array([[1.0, 0.18], [0.18, 0.04]])
PRECISION = np.linalg.inv(COVARIANCE)


def log_normal(points):
    square = np.sum(points @ PRECISION * points, axis=-1)
    return -(square + np.log(np.linalg.det(2 * np.pi * COVARIANCE))) / 2


def sample_in_a_box(log_likelihood, **options):
    return nested(log_likelihood, lambda cube: 10 * cube - 5, 2, seed=1, live_points=100, **options)


def test_nested_sampling_finds_a_known_evidence_and_repeats():
    posterior = sample_in_a_box(log_normal)
    assert posterior.converged
    assert abs(posterior.log_evidence + np.log(100)) < 3 * posterior.log_evidence_error
    np.testing.assert_allclose(np.cov(posterior.draws.T), COVARIANCE, rtol=0.25)
    np.testing.assert_array_equal(posterior.draws, sample_in_a_box(log_normal).draws)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_nested_sampling_survives_nan_and_admits_being_cut_short():
    posterior = sample_in_a_box(lambda p: np.nan if p[0] > 4 else log_normal(p), max_calls=300)
    assert np.isfinite(posterior.log_evidence)
    assert not posterior.converged


def test_metropolis_learns_a_badly_guessed_shape():
    posterior = metropolis(log_normal, np.ones((4, 2)), 25 * np.eye(2), seed=1, steps=8000)
    assert posterior.converged
    assert posterior.draws.shape == (4 * 600, 2)
    np.testing.assert_allclose(np.cov(posterior.draws.T), COVARIANCE, rtol=0.12)


def test_effective_size_matches_the_theory_of_an_autoregression():
    noise = np.random.default_rng(0).standard_normal((4, 10_000, 1))
    chains = lfilter([1], [1, -0.8], noise, axis=1)
    assert effective_size(chains)[0] == pytest.approx(40_000 * 0.2 / 1.8, rel=0.12)
    assert r_hat(chains)[0] < 1.01


def test_r_hat_exposes_chains_that_disagree_or_never_move():
    chains = np.random.default_rng(0).standard_normal((4, 500, 2))
    chains[0, :, 0] += 2
    chains[:, :, 1] = 3
    assert (r_hat(chains) > 1.2).all()
