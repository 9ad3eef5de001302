import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement.histories import Histories
from stillhere.tasks.models.engagement.newton import by_differences
from stillhere.tasks.models.engagement.pareto_nbd import ParetoLikelihood, standard_errors

pytestmark = pytest.mark.filterwarnings("error")


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def spread(low, high):
    return st.floats(np.log(low), np.log(high)).map(lambda value: float(np.exp(value)))


def test_reference_values(shared):
    rows = table(shared / "reference/pareto_nbd.csv")
    model = ParetoNBD(rows["r"], rows["alpha"], rows["s"], rows["beta"])
    history = rows["x"], rows["t_x"], rows["T"]
    found = {
        "log_likelihood": model.log_likelihood(*history),
        "p_alive": model.p_alive(*history),
        "expected_next_14": model.expected_count(14, *history),
    }
    for name, values in found.items():
        np.testing.assert_allclose(values, rows[name], rtol=1e-9, atol=1e-100, err_msg=name)


def test_cdnow_gives_the_published_estimates(shared):
    rows = table(shared / "data/cdnow/summary.csv")
    fit = ParetoNBD.fit(rows["x"], rows["t_x"], rows["T"], method="mle")
    model = fit.model
    assert fit.converged
    assert round(fit.log_likelihood, 1) == -9595.0
    assert (round(model.r, 3), round(model.alpha, 2)) == (0.553, 10.58)
    assert (round(model.s, 3), round(model.beta, 2)) == (0.606, 11.67)


@given(
    r=spread(0.05, 1e5),
    alpha=spread(1e-3, 1e4),
    s=spread(0.01, 100) | st.just(1.0),
    beta=spread(1e-4, 1e7),
    x=st.integers(0, 30) | st.integers(0, 30_000),
    T=spread(1, 300),
    part=st.sampled_from([0, 0.01, 0.5, 0.9, 1 - 1e-9, 1]),
)
def test_the_likelihood_matches_a_high_precision_integral(r, alpha, s, beta, x, T, part):
    t_x = part * T
    model = ParetoNBD(r, alpha, s, beta)
    with mpmath.workdps(25):
        r, alpha, s, beta, last = map(mpmath.mpf, (r, alpha, s, beta, t_x))

        def here(t):
            return ((alpha + last) / (alpha + t)) ** (r + x) * ((beta + last) / (beta + t)) ** s

        panels = [last, *(last + (T - last) / 10**power for power in range(10, -1, -1))]
        gone = mpmath.quad(lambda t: here(t) * s / (beta + t), panels, method="gauss-legendre")
        start = (
            mpmath.rf(r, x) * alpha**r * beta**s / (alpha + last) ** (r + x) / (beta + last) ** s
        )
        exact, alive = mpmath.log(start * (here(T) + gone)), here(T) / (here(T) + gone)
    assert model.log_likelihood(x, t_x, T) == pytest.approx(float(exact), rel=1e-9, abs=1e-9)
    assert model.p_alive(x, t_x, T) == pytest.approx(float(alive), abs=1e-9)


@pytest.mark.parametrize("point", [[2, 0.5, -2, 0], [3, -1, 0, -5], [0, 3, -4, 4]])
def test_exact_derivatives_match_differences(point):
    x, t_x, _ = ParetoNBD(1.5, 4, 0.6, 60).simulate(np.full(100, 49), seed=1)
    likelihood, points = ParetoLikelihood(Histories.of(x, t_x, 49)), np.array([point], float)
    rough = by_differences(likelihood.values, points)
    for exact, approximate in zip(likelihood.derivatives(points), rough, strict=True):
        np.testing.assert_allclose(exact, approximate, rtol=1e-4, atol=2e-3)


def test_standard_errors_match_the_scatter_of_estimates():
    truth, T = ParetoNBD(1.5, 4, 0.6, 20), np.full(1500, 100)
    fits = [ParetoNBD.fit(*truth.simulate(T, seed)[:2], T) for seed in range(60)]
    scatter = np.std([list(vars(fit.model).values()) for fit in fits], axis=0)
    np.testing.assert_allclose(np.mean([standard_errors(fit) for fit in fits], 0), scatter, 0.3)


def test_scalars_give_scalars_and_arrays_broadcast():
    model = ParetoNBD(0.55, 10.58, 0.61, 11.67)
    assert isinstance(model.p_alive(2, 30, 39), float)
    assert model.expected_count([[7], [14]], [0, 1, 2], [0, 5, 9], 10).shape == (2, 3)
    assert model.p_alive([], [], []).shape == (0,)


@pytest.mark.parametrize(
    "bad", [(1, 29, 28), (-1, 5, 28), (1, -5, 28), (None, 5, 28), (1, np.nan, 28), (1, 5, np.inf)]
)
def test_impossible_data_names_the_first_such_row(bad):
    x, t_x, T = zip((1, 5, 28), (0, 0, 28), bad, bad, strict=True)
    for call in (ParetoNBD.fit, ParetoNBD(1, 1, 1, 1).p_alive):
        with pytest.raises(ValueError, match="row 2 "):
            call(x, t_x, T)


def test_other_mistakes_are_named():
    with pytest.raises(ValueError, match="beta must be a positive"):
        ParetoNBD(1, 1, 1, 0)
    with pytest.raises(ValueError, match="time ahead"):
        ParetoNBD(1, 1, 1, 1).expected_count(-1, 1, 1, 1)
    with pytest.raises(ValueError, match="no student"):
        ParetoNBD.fit([], [], [])
    with pytest.raises(ValueError, match="map, mle, importance, mcmc, nested"):
        ParetoNBD.fit(1, 1, 1, method="bayes")
