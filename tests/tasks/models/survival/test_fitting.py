import lifelines
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import differentiate, stats

from stillhere.tasks.models import (
    EWW,
    ExponentiatedWeibull,
    GeneralisedGamma,
    LogNormal,
    Weibull,
    WeibullExponential,
)
from stillhere.tasks.models.survival.comparison import FAMILIES, compare
from stillhere.tasks.models.survival.sample import Sample

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def course():
    """Durations, observed and entry: whole days, late enrolment, and most students censored."""
    rng = np.random.default_rng(3)
    times = np.ceil(Weibull(0.9, 1 / 250).rvs(900, rng))
    entry = rng.choice([0, 0, 0, 7, 20], times.size)
    end = rng.choice([100, 126], times.size)
    present = times > entry
    return np.minimum(times, end)[present], (times <= end)[present], entry[present]


@pytest.fixture(scope="module")
def oulad_courses(shared):
    folder = shared / "data/oulad"
    left, length = pl.col("date_unregistration"), pl.col("module_presentation_length")
    rows = (
        pl.read_parquet(folder / "studentRegistration.parquet")
        .join(pl.read_parquet(folder / "courses.parquet"), on=["code_module", "code_presentation"])
        .filter(left.is_null() | (left > 0))
        .with_columns(months=pl.min_horizontal(left, length) / 30, observed=left.is_not_null())
    )
    return {
        "-".join(key): (group["months"], group["observed"])
        for key, group in rows.group_by("code_module", "code_presentation")
    }


@pytest.mark.parametrize("family", FAMILIES.values())
def test_the_likelihood_is_that_of_the_formulas(family, course):
    durations, observed, entry = course
    fit = family.fit(*course)
    terms = np.where(observed, fit.model.logpdf(durations), fit.model.logsf(durations))
    assert fit.log_likelihood == pytest.approx(np.sum(terms - fit.model.logsf(entry)), abs=1e-6)


@pytest.mark.parametrize("family", [EWW, WeibullExponential, ExponentiatedWeibull])
@pytest.mark.parametrize("shift", [-1.0, 0.1, 0.5])
def test_the_compiled_derivatives_match_numerical_ones(family, shift, course):
    sample = Sample.of(*course)
    point = shift + np.linspace(-0.3, 0.2, len(family.names()))

    def values(points):
        flat = np.ascontiguousarray(points.reshape(point.size, -1).T)
        return family.log_likelihoods(flat, sample).reshape(points.shape[1:])

    value, gradient, hessian = family.derivatives(point, sample)
    assert value == pytest.approx(values(point[:, None])[0], rel=1e-12)
    numerical = differentiate.hessian(values, point, initial_step=0.01, maxiter=1).ddf
    assert_allclose(gradient, differentiate.jacobian(values, point, initial_step=0.01).df, 1e-6)
    assert_allclose(hessian, numerical, atol=1e-6 * np.abs(hessian).max())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("family", "peer"),
    [
        (Weibull, lifelines.WeibullFitter),
        (LogNormal, lifelines.LogNormalFitter),
        (GeneralisedGamma, lifelines.GeneralizedGammaFitter),
    ],
)
def test_fits_agree_with_lifelines(family, peer, course):
    durations, observed, entry = course
    ours, theirs = family.fit(*course), peer().fit(durations, observed, entry=entry)
    assert theirs.log_likelihood_ - 1e-5 <= ours.log_likelihood <= theirs.log_likelihood_ + 0.01
    assert [ours.aic, ours.bic] == pytest.approx([theirs.AIC_, theirs.BIC_], abs=0.02)
    t = [10, 60, 126]
    assert_allclose(ours.model.sf(t), theirs.survival_function_at_times(t), atol=1e-3)
    same = {Weibull: ("eta", "rho_"), LogNormal: ("sigma", "sigma_")}.get(family)
    if same:
        their_error = theirs.summary["se(coef)"][same[1]]
        assert ours.standard_errors[same[0]] == pytest.approx(their_error, rel=0.01)


@pytest.mark.filterwarnings("ignore")
def test_kaplan_meier_agrees_with_lifelines(course):
    durations, observed, entry = course
    t = np.arange(130)
    theirs = lifelines.KaplanMeierFitter().fit(durations, observed, entry=entry)
    assert_allclose(Sample.of(*course).kaplan_meier(t), theirs.survival_function_at_times(t))


@pytest.mark.filterwarnings("ignore")
def test_the_exponentiated_weibull_fit_agrees_with_scipy():
    times = ExponentiatedWeibull(2, 1.2, 1).rvs(400, 5)
    data = stats.CensoredData.right_censored(times.clip(max=2), times > 2)
    lam, eta, _, scale = stats.exponweib.fit(data, floc=0)
    ours = ExponentiatedWeibull.fit(times.clip(max=2), times <= 2).model
    assert_allclose([ours.lam, ours.eta, 1 / ours.delta], [lam, eta, scale], rtol=2e-3)


@pytest.mark.thorough
@settings(max_examples=25)
@given(st.integers(0, 2**31), st.integers(1, 120), st.floats(0.05, 1), st.booleans())
def test_no_model_falls_below_one_nested_in_it(seed, size, share, tied):
    rng = np.random.default_rng(seed)
    times = rng.gamma(rng.uniform(0.3, 5), 20, size) + 1e-9
    times = np.ceil(times) if tied else times
    end = np.quantile(times, share)
    fits = compare(Sample.of(times.clip(max=end), times <= end))
    best = {type(fit.model): fit.log_likelihood for fit in fits.values()}
    assert np.isfinite(list(best.values())).all()
    for family, value in best.items():
        assert all(value >= best[inner] - 1e-9 for inner in family.nested)


def test_the_fit_recovers_the_curve_under_censoring():
    rng = np.random.default_rng(0)
    truth = EWW(0.7, 1, 0.6, 1, 1)
    times, limits = truth.rvs(4000, rng), rng.uniform(0, 3, 4000)
    fit = EWW.fit(np.minimum(times, limits), times <= limits)
    t = truth.ppf(np.linspace(0.02, 0.95, 50))
    assert fit.converged
    assert np.abs(fit.model.cdf(t) - truth.cdf(t)).max() < 0.02
    assert fit.median == pytest.approx(truth.median(), rel=0.08)


def test_standard_errors_match_the_scatter_of_estimates():
    fits = [WeibullExponential.fit(WeibullExponential(0.8, 0.5, 2).rvs(500, s)) for s in range(300)]
    for name in WeibullExponential.names():
        scatter = np.std([fit.model.parameters[name] for fit in fits])
        assert np.mean([f.standard_errors[name] for f in fits]) == pytest.approx(scatter, rel=0.2)


def test_neither_the_unit_of_time_nor_the_order_of_rows_matters(course):
    durations, observed, entry = course
    days = EWW.fit(*course)
    assert EWW.fit(durations[::-1], observed[::-1], entry[::-1]).model == days.model
    months = EWW.fit(durations / 30, observed, entry / 30)
    shift = observed.sum() * np.log(30)
    assert months.log_likelihood - shift == pytest.approx(days.log_likelihood, abs=1e-3)
    assert months.model.sf(2) == pytest.approx(days.model.sf(60), abs=1e-4)


def test_a_median_that_is_not_reached_is_none_beside_that_of_the_leavers(course):
    fit = EWW.fit(*course)
    assert fit.median is None
    assert fit.median_among_leavers == pytest.approx(np.median(course[0][course[1]]), abs=8)


def test_a_class_that_all_enrolled_late_is_judged_from_then(course):
    durations, observed, _ = course
    late = durations > 30
    # Kaplan-Meier's own standard error reaches 0.017 on these 766 students, so this allows under
    # two of them. Measuring from day 0 would add the 0.14 of the class who had left by day 30.
    assert EWW.fit(durations[late], observed[late], entry=30).distance < 0.03


def test_a_withdrawal_at_time_zero_is_left_out(course):
    durations, observed, _ = course
    padded = EWW.fit([0, 0, *durations], [True, False, *observed])
    assert padded.model == EWW.fit(durations, observed).model
    assert padded.sample.size == durations.size


@pytest.mark.parametrize("family", FAMILIES.values())
@pytest.mark.parametrize("left", [[], [40], [40] * 10], ids=["no event", "one", "all on one day"])
def test_too_little_to_fit_gives_a_sound_curve_and_says_so(family, left):
    fit = family.fit(left + [100] * 50, [True] * len(left) + [False] * 50)
    assert not fit.converged
    assert fit.unidentified == family.names()
    assert np.isfinite(fit.log_likelihood)
    # Ten on one day is a step, which the generalised gamma can only follow with a heavy tail.
    tolerance = 0.04 if family is GeneralisedGamma and len(left) == 10 else 0.02
    assert fit.model.sf(100) == pytest.approx(50 / (50 + len(left)), abs=tolerance)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (([3, -1, np.nan], [1, 0, 1]), "row 1: the duration"),
        (([3, 2, None], [1, 0, 1]), "row 2: the duration"),
        (([3, 2, -4], [1, None, 1]), "row 1: observed"),
        (([3, 2], [1, 1], [0, 5]), "row 1: the entry"),
        (([3, 2, 1], [1, 1]), "one of each per student"),
        (([], []), "no student"),
    ],
)
def test_impossible_data_name_the_first_bad_row(data, message):
    with pytest.raises(ValueError, match=message):
        EWW.fit(*data)


@pytest.mark.world
def test_oulad_courses_reach_the_best_known_likelihoods_and_follow_kaplan_meier(oulad_courses):
    fits = {course_id: EWW.fit(*data) for course_id, data in oulad_courses.items()}
    for course_id, best in ("BBB-2013J", -1484.5), ("DDD-2013J", -1946.4), ("CCC-2014J", -3081.7):
        assert fits[course_id].log_likelihood >= best
    distances = [fit.distance for fit in fits.values()]
    assert max(distances) <= 0.07
    assert np.median(distances) <= 0.02
    assert "lam" in fits["BBB-2013J"].unidentified
