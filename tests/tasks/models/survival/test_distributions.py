import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from stillhere.tasks.models import (
    EWW,
    ExponentialWeibull,
    ExponentiatedWeibull,
    GeneralisedGamma,
    LogNormal,
    Weibull,
    WeibullExponential,
    WeibullWeibull,
)
from stillhere.tasks.models.survival.study import SCENARIOS

pytestmark = pytest.mark.filterwarnings("error")


def stacy(q, sigma, nu):
    return stats.gengamma(q**-2, q / sigma, scale=(q * q) ** (sigma / q) / nu)


TWINS = [
    (Weibull(1.7, 0.4), stats.weibull_min(1.7, scale=2.5)),
    (ExponentiatedWeibull(2.5, 0.8, 0.5), stats.exponweib(2.5, 0.8, scale=2)),
    (LogNormal(0.9, 0.25), stats.lognorm(0.9, scale=4)),
    (GeneralisedGamma(0.6, 0.8, 0.5), stacy(0.6, 0.8, 0.5)),
    (GeneralisedGamma(-0.3, 0.4, 2.0), stacy(-0.3, 0.4, 2.0)),
    (WeibullExponential(1, 0.3, 0.5), stats.gompertz(0.3, scale=2)),
    (ExponentialWeibull(1.8, 1, 0.5), stats.exponpow(1.8, scale=2)),
    (WeibullWeibull(1, 0.7, 1, 2), stats.exponpow(0.7, scale=0.5)),
    (EWW(1, 1, 1, 2.0, 0.1), stats.gompertz(2.0, scale=10)),
]
curves = st.builds(EWW, *[st.floats(-2, 2).map(np.exp)] * 5)


def test_eww_matches_the_reference_values(shared):
    *parameters, t, logpdf, logsf, cdf = np.loadtxt(
        shared / "reference/eww.csv", delimiter=",", skiprows=1
    ).T
    curve = EWW(*parameters)
    assert_allclose(curve.logpdf(t), logpdf, rtol=1e-12)
    assert_allclose(curve.logsf(t), logsf, rtol=1e-12, atol=1e-40)
    assert_allclose(curve.cdf(t), cdf, rtol=1e-12)


@pytest.mark.parametrize(("ours", "theirs"), TWINS, ids=lambda m: type(m).__name__)
def test_agrees_with_scipy(ours, theirs):
    q = np.array([1e-6, 0.01, 0.3, 0.5, 0.9, 1 - 1e-6])
    t = theirs.ppf(q)
    for method in "pdf", "logpdf", "cdf", "logcdf", "sf", "logsf":
        assert_allclose(getattr(ours, method)(t), getattr(theirs, method)(t), rtol=1e-8)
    assert_allclose([ours.ppf(q), ours.isf(q)], [t, theirs.isf(q)], rtol=1e-8)
    assert_allclose(ours.hazard(t), theirs.pdf(t) / theirs.sf(t), rtol=1e-8)
    assert_allclose(ours.cumulative_hazard(t), -theirs.logsf(t), rtol=1e-8)
    assert_allclose(ours.interval(0.8), theirs.interval(0.8), rtol=1e-8)
    assert_allclose(ours.stats("mvsk"), theirs.stats("mvsk"), rtol=1e-5)
    assert_allclose([ours.median(), ours.std()], [theirs.median(), theirs.std()], rtol=1e-6)
    assert ours.support() == theirs.support()


@pytest.mark.parametrize("t", [1e-120, 1e-8, 0.3, 4.0, 9.0, 40.0])
def test_both_tails_against_the_papers_formulas_in_high_precision(t):
    parameters = 0.4, 1.3, 1.1, 0.7, 0.9
    with mpmath.workdps(400):
        lam, eta, gamma, delta, nu = map(mpmath.mpf, parameters)
        power = (nu * t) ** gamma
        z = delta * mpmath.expm1(power) ** eta
        log_base = mpmath.log1p(-mpmath.exp(-z))
        pdf = (  # eq. 9
            lam * delta * eta * gamma * power / t
            * (-mpmath.expm1(-power)) ** (eta - 1)
            * mpmath.exp(eta * power - z + (lam - 1) * log_base)
        )  # fmt: skip
        sf = -mpmath.expm1(lam * log_base)
        truth = [float(v) for v in (mpmath.log(pdf), mpmath.log(sf), lam * log_base, pdf / sf)]
    curve = EWW(*parameters)
    found = [curve.logpdf(t), curve.logsf(t), curve.logcdf(t), curve.hazard(t)]
    assert_allclose(found, truth, rtol=1e-11)


@given(curves, st.floats(-250, -0.3))
def test_quantiles_invert_both_tails(curve, exponent):
    q = 10.0**exponent
    assert curve.logsf(curve.isf(q)) == pytest.approx(np.log(q), rel=1e-8)
    if (early := curve.ppf(q)) > 1e-300:
        assert curve.logcdf(early) == pytest.approx(np.log(q), rel=1e-8)


@pytest.mark.parametrize("curve", SCENARIOS.values(), ids=list(SCENARIOS))
def test_moments_median_and_draws(curve):
    end = curve.isf(1e-18)
    assert curve.mean() == pytest.approx(integrate.quad(curve.sf, 0, end)[0], rel=1e-7)
    second = integrate.quad(lambda t: 2 * t * curve.sf(t), 0, end)[0]
    assert curve.var() == pytest.approx(second - curve.mean() ** 2, rel=1e-6)
    lam, eta, gamma, delta, nu = curve.parameters.values()
    median = np.log1p((-np.log(1 - 0.5 ** (1 / lam)) / delta) ** (1 / eta)) ** (1 / gamma) / nu
    assert curve.median() == pytest.approx(median, rel=1e-12)  # eq. 13
    assert stats.kstest(curve.rvs(2000, random_state=1), curve.cdf).pvalue > 0.01


def test_section_2s_moments_hold_with_a_negative_power_of_delta():
    lam, eta, delta, r = 3, 1.4, 0.25, 2
    j = np.arange(lam)
    series = np.sum((-1) ** j * special.comb(lam - 1, j) / (j + 1) ** (r / eta + 1))
    expected = lam * delta**-r * special.gamma(r / eta + 1) * series
    assert ExponentiatedWeibull(lam, eta, delta).moment(r) == pytest.approx(expected, rel=1e-10)


def test_entropy_and_a_moment_that_does_not_exist():
    assert Weibull(1.7, 0.4).entropy() == pytest.approx(stats.weibull_min(1.7, scale=2.5).entropy())
    assert GeneralisedGamma(-1, 2, 1).mean() == np.inf


def test_the_generalised_gamma_holds_the_log_normal_and_the_weibull():
    t = np.array([0.05, 1.0, 7.0])
    for q, twin in (0, LogNormal(0.8, 0.5)), (1, Weibull(1.25, 0.5)):
        assert_allclose(GeneralisedGamma(q, 0.8, 0.5).logpdf(t), twin.logpdf(t), rtol=1e-3)
        assert_allclose(GeneralisedGamma(q, 0.8, 0.5).sf(t), twin.sf(t), rtol=1e-3)


def test_two_scenarios_do_not_have_the_hazards_that_name_them():
    def rises(name):
        curve = SCENARIOS[name]
        return np.diff(curve.hazard(curve.ppf(np.linspace(0.001, 0.999, 500)))) > 0

    assert rises("increasing").all()
    assert rises("unimodal").all()
    for name in "decreasing", "bathtub":
        assert not rises(name)[0]
        assert rises(name)[-1]


@pytest.mark.parametrize("curve", [ours for ours, _ in TWINS], ids=lambda m: type(m).__name__)
def test_the_ends_of_the_support(curve):
    assert curve.cdf([-1, 0, np.inf]).tolist() == [0, 0, 1]
    assert curve.sf([-1, 0, np.inf]).tolist() == [1, 1, 0]
    assert curve.pdf([-1, np.inf]).tolist() == [0, 0]
    assert curve.ppf([0, 1]).tolist() == [0, np.inf]
    assert np.isnan(curve.ppf([-0.1, 1.1])).all()
    assert isinstance(curve.logpdf(1.0), float)


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf])
def test_impossible_parameters_are_named(bad):
    with pytest.raises(ValueError, match="gamma"):
        EWW(1, 1, bad, 1, 1)


@pytest.mark.parametrize(("ours", "theirs"), TWINS)
@pytest.mark.parametrize(
    "arguments", [{}, {"lb": 0.5}, {"func": np.sqrt, "lb": 1, "ub": 3, "conditional": True}]
)
def test_expect_takes_the_arguments_of_scipy(ours, theirs, arguments):
    expected = theirs.expect(**{"ub": theirs.isf(1e-15)} | arguments)
    assert ours.expect(**arguments) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("curve", "first", "last"),
    [
        (EWW(2, 0.5, 0.8, 1, 0.002), np.inf, np.inf),
        (EWW(2, 0.5, 1.01, 1, 0.002), 0, np.inf),
        (EWW(2, 0.5, 1, 3, 0.1), 0.9, np.inf),
        (Weibull(1, 0.4), 0.4, 0.4),
        (ExponentiatedWeibull(2, 0.5, 0.4), 0.4, 0),
        (LogNormal(0.9, 0.25), 0, 0),
        (GeneralisedGamma(1, 1, 0.4), 0.4, 0.4),
        (GeneralisedGamma(0.5, 0.5, 0.4), 0, 1.6),
        (GeneralisedGamma(-0.3, 0.4, 2), 0, 0),
    ],
)
def test_the_density_and_hazard_take_their_limits_at_the_ends(curve, first, last):
    assert_allclose([curve.pdf(0), *curve.hazard([0, np.inf])], [first, first, last])
