"""What every model promises, checked against its own simulator and its paper."""

import numpy as np
import pytest
from scipy.special import betaln

from stillhere.tasks.models import BetaGeoBB, BetaGeoNBD, CovariateParetoNBD, ParetoNBD
from stillhere.tasks.models.engagement.newton import by_differences

pytestmark = pytest.mark.filterwarnings("error")

MODELS = [ParetoNBD(1.5, 4, 0.6, 30), BetaGeoNBD(1.5, 4, 1, 12), BetaGeoBB(1.5, 3, 0.6, 30)]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
DEGENERATE = {
    "everyone active": ([10, 12, 14, 9, 11, 13], [27, 28, 28, 26, 27, 28], 28),
    "nobody active": ([0] * 30, 0, 28),
    "identical students": ([5] * 30, 20, 28),
    "one student": ([3], 5, 28),
    "one day": ([0, 1, 1], [0, 1, 1], 1),
    "no day": ([0, 0], 0, 0),
}


@each_model
def test_p_alive_is_the_share_of_simulated_students_still_here(model):
    x, t_x, here = model.simulate(np.full(40_000, 49), seed=1)
    p_alive = model.p_alive(x, t_x, 49)
    bins = np.digitize(p_alive, [0.1, 0.4, 0.7, 0.95])
    errors = np.bincount(bins, here - p_alive) / np.bincount(bins)
    assert np.abs(errors).max() < 0.025


@each_model
def test_expected_counts_add_up_to_what_the_simulator_gives(model):
    x, t_x, _ = model.simulate(np.full(20_000, 28), seed=2)
    later = model.simulate(np.full(20_000, 42), seed=3)[0].mean()
    assert x.mean() + model.expected_count(14, x, t_x, 28).mean() == pytest.approx(later, rel=0.03)
    tracked = model.expected_cumulative([0, 42], joined=[0, 14, 50])
    np.testing.assert_allclose(tracked, [0, later + x.mean()], rtol=0.03)


@each_model
def test_a_fit_recovers_the_simulated_parameters(model):
    x, t_x, _ = model.simulate(np.full(8000, 60), seed=4)
    fit = type(model).fit(x, t_x, 60, "mle")
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(fit.model.log_likelihood(x, t_x, 60).sum())
    np.testing.assert_allclose(list(vars(fit.model).values()), list(vars(model).values()), 0.25)


@each_model
@pytest.mark.parametrize("history", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_classes_get_finite_repeatable_scores(model, history):
    for method in ("map", "mle"):
        fit = type(model).fit(*history, method)
        scores = [fit.model.p_alive(*history), *fit.p_alive_interval()]
        assert np.all((np.array(scores) >= 0) & (np.array(scores) <= 1))
        assert np.isfinite(fit.model.expected_count(14, *history)).all()
        assert fit.model == type(model).fit(*history, method).model
        # The prior gives each a mode, but none of these likelihoods has a maximum.
        assert fit.converged == (method == "map")


@pytest.mark.thorough
@each_model
@pytest.mark.parametrize("copies", [1, 300])
def test_a_class_of_one_history_never_has_a_maximum(model, copies):
    """No mixture of rates makes a history likelier than the best single rate does."""
    random = np.random.default_rng(copies)
    drawn = np.sort(random.integers(1, 40, (20, 3))).tolist()
    for x, t_x, T in [[3, 5, 28], *drawn]:
        assert not type(model).fit([x] * copies, t_x, T, "mle").converged, (x, t_x, T)


@each_model
def test_a_student_who_never_came_can_be_doubted(model):
    assert model.p_alive(0, 0, 49) < 0.2


def test_the_bg_nbd_gives_the_estimates_of_lifetimes_modified_fitter_on_cdnow(shared):
    rows = np.genfromtxt(shared / "data/cdnow/summary.csv", delimiter=",", names=True)
    model = BetaGeoNBD.fit(rows["x"], rows["t_x"], rows["T"], "mle").model
    np.testing.assert_allclose(list(vars(model).values()), [0.525, 6.183, 0.891, 1.614], atol=1e-3)


def test_the_bg_bb_follows_equation_5_of_its_paper():
    a, b, g, d, x, t_x, n = 1.204, 0.750, 0.657, 2.783, 2, 3, 6
    terms = [betaln(a + x, b + n - x) + betaln(g, d + n)] + [
        betaln(a + x, b + t_x - x + i) + betaln(g + 1, d + t_x + i) for i in range(n - t_x)
    ]
    exact = np.logaddexp.reduce(terms) - betaln(a, b) - betaln(g, d)
    assert BetaGeoBB(a, b, g, d).log_likelihood(x, t_x, n) == pytest.approx(exact, rel=1e-12)


def test_the_bg_bb_refuses_what_is_not_days():
    with pytest.raises(ValueError, match=r"row 1 .* whole days"):
        BetaGeoBB.fit([2, 400, 1], [5, 6, 0.5], 7)


def test_covariate_effects_are_recovered_in_the_covariates_own_units():
    gpa = np.random.default_rng(5).normal(5, 2, 1500)
    truth = ParetoNBD(1.5, 4 * np.exp(-0.2 * (gpa - 5)), 0.6, 30 * np.exp(0.3 * (gpa - 5)))
    x, t_x, _ = truth.simulate(np.full(1500, 60), seed=6)
    gpa[:30] = np.nan
    fit = CovariateParetoNBD.fit(x, t_x, 60, covariates=np.column_stack([gpa, np.ones(1500)]))
    assert fit.converged
    np.testing.assert_allclose(fit.effects.activity_effects, [0.2, 0], atol=0.03)
    np.testing.assert_allclose(fit.effects.leaving_effects, [-0.3, 0], atol=0.1)
    away = fit.point[None] + 0.2
    rough = by_differences(fit.likelihood.values, away)
    for exact, approximate in zip(fit.likelihood.derivatives(away), rough, strict=True):
        np.testing.assert_allclose(exact, approximate, rtol=1e-4, atol=0.01)
    low, high = fit.parameter_intervals(0.99)[:, 4:]
    assert np.all((low <= [0.2, 0, -0.3, 0]) & (high >= [0.2, 0, -0.3, 0]) & (high - low < 0.2))
    assert fit.log_likelihood > ParetoNBD.fit(x, t_x, 60).log_likelihood + 50
    assert fit.model.log_likelihood(x, t_x, 60).sum() == pytest.approx(fit.log_likelihood)
    assert fit.effects.given([[np.nan, 1]]).alpha == fit.effects.baseline.alpha
