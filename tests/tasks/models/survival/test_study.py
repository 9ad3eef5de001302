import numpy as np
import pytest

from stillhere.tasks.models.survival import study


@pytest.mark.parametrize("scheme", study.SCHEMES)
@pytest.mark.parametrize("censoring", [0.0, 0.1, 0.5])
def test_each_scheme_censors_its_share(scheme, censoring):
    rng = np.random.default_rng(0)
    sample = study.simulate(study.SCENARIOS["bathtub"], scheme, censoring, rng, size=20_000)
    assert sample.censored.sum() / sample.size == pytest.approx(censoring, abs=0.01)


@pytest.mark.thorough
def test_the_papers_censoring_biases_the_median_and_true_censoring_does_not():
    truth = study.SCENARIOS["increasing"]
    paper, true = (
        study.run(study.Cell("increasing", scheme, 0.3, "mle", "wide", 60, 0))
        for scheme in study.SCHEMES
    )
    # Dropping three events in ten at random leaves seven tenths of the hazard.
    assert paper.medians.mean() == pytest.approx(truth.isf(0.5 ** (1 / 0.7)), abs=0.02)
    assert true.medians.mean() == pytest.approx(truth.median(), abs=0.02)
    assert true.curve_errors.mean() < 0.06 < paper.curve_errors.mean()


def test_bias_and_rmse():
    cell = study.Cell("increasing", "paper", 0.0, "mle", "wide", 2, 0)
    estimates = np.array([[2.0, 1, 1, 1, 4], [0.0, 1, 1, 1, 4]])
    result = study.Result(cell, estimates, estimates, np.ones(2), np.ones(2))
    assert result.bias.tolist() == [0, 0, 0, 0, 3]
    assert result.rmse.tolist() == [1, 0, 0, 0, 3]
    assert result.overall_rmse == pytest.approx(np.sqrt(10) / 5)


@pytest.mark.thorough
def test_a_tight_prior_makes_bayes_look_accurate():
    tight, wide = (
        study.run(study.Cell("bathtub", "true", 0.3, "bayes", prior, 1, 0))
        for prior in ("tight", "wide")
    )
    assert tight.overall_rmse < 0.05 < 0.3 < wide.overall_rmse
