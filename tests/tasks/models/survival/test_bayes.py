import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logsumexp

from stillhere.tasks.models import EWW, ExponentiatedWeibull, LogNormal, Weibull, WeibullExponential
from stillhere.tasks.models.survival import bayes
from stillhere.tasks.models.survival.sample import Sample

pytestmark = pytest.mark.filterwarnings("error")

TIMES = Weibull(1.3, 0.5).rvs(25, 2)
DATA = TIMES.clip(max=2.5), TIMES <= 2.5
BOUNDS = 0.05, 3.0
PEERS = {Weibull: stats.weibull_min, LogNormal: stats.lognorm}


def by_quadrature(family):
    """The posterior means and the evidence on a grid, from SciPy's own formulas."""
    edges = np.linspace(*BOUNDS, 201)
    shape, rate = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2] * 2)
    peer = PEERS[family](shape[..., None], scale=1 / rate[..., None])
    log_likelihood = np.where(DATA[1], peer.logpdf(DATA[0]), peer.logsf(DATA[0])).sum(axis=-1)
    weights = np.exp(log_likelihood - logsumexp(log_likelihood))
    means = [(weights * shape).sum(), (weights * rate).sum()]
    return means, logsumexp(log_likelihood) - np.log(shape.size)


@pytest.mark.parametrize("family", PEERS)
def test_metropolis_matches_quadrature(family):
    fit = bayes.metropolis(family, Sample.of(*DATA), BOUNDS, seed=1, steps=6000)
    assert fit.posterior.converged
    assert_allclose(list(fit.means.values()), by_quadrature(family)[0], rtol=0.025)


@pytest.mark.thorough
def test_nested_sampling_matches_quadrature():
    means, evidence = by_quadrature(Weibull)
    fit = Weibull.fit_nested(*DATA, bounds=BOUNDS)
    assert_allclose(list(fit.means.values()), means, rtol=0.04)
    assert abs(fit.posterior.log_evidence - evidence) < 3 * fit.posterior.log_evidence_error


@pytest.mark.thorough
def test_the_papers_fit_matches_importance_sampling_from_the_prior():
    fit = EWW.fit_bayes(*DATA, bounds=(0.3, 2.0))
    assert fit.posterior.draws.shape == (4 * 1800, 5)
    assert fit.posterior.r_hat < 1.02
    assert fit.posterior.effective_size > 400
    prior = np.random.default_rng(0).uniform(0.3, 2.0, (5, 60_000, 1))
    curves = EWW(*prior)
    log_weights = np.where(DATA[1], curves.logpdf(DATA[0]), curves.logsf(DATA[0])).sum(axis=1)
    means = prior[..., 0] @ np.exp(log_weights - logsumexp(log_weights))
    assert_allclose(list(fit.means.values()), means, rtol=0.06)


@pytest.mark.parametrize("family", [EWW, WeibullExponential, ExponentiatedWeibull])
def test_straightening_can_be_undone_and_keeps_volumes(family):
    size = len(family.names())
    points = np.linspace(-0.5, 0.8, size) + 1e-6 * np.eye(size + 1, size, k=-1)
    moved = family.straighten(points, (0.1, 0.6), back=False)
    assert_allclose(family.straighten(moved, (0.1, 0.6), back=True), points, atol=1e-12)
    assert abs(np.linalg.det((moved[1:] - moved[0]) / 1e-6)) == pytest.approx(1, rel=1e-4)


def test_a_short_runs_band_is_as_wide_as_greenwoods_at_the_end():
    times = np.ceil(Weibull(0.8, 1 / 900).rvs(1500, 4))
    fit = EWW.fit(times.clip(max=240), times <= 240)
    low, _, high = bayes.around(fit, seed=1).band([240])[:, 0]
    survival = np.mean(times > 240)
    assert low < survival < high
    greenwood = np.sqrt(survival * (1 - survival) / times.size)
    assert high - low == pytest.approx(2 * 1.645 * greenwood, rel=0.2)


@pytest.mark.thorough
@pytest.mark.parametrize("left", [[], [40], [40] * 10], ids=["no event", "one", "all on one day"])
def test_too_little_to_fit_still_gives_a_band(left):
    data = left + [100] * 50, [True] * len(left) + [False] * 50
    low, _, high = bayes.metropolis(EWW, Sample.of(*data), seed=0, steps=2000).band([100])[:, 0]
    assert 0.6 < low <= high <= 1


def test_the_seed_fixes_the_draws():
    fit = EWW.fit(*DATA)
    first, again, other = (bayes.around(fit, seed=s).posterior.draws for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
