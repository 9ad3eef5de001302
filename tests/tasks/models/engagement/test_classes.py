from dataclasses import astuple

import numpy as np

from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement.classes import borrowed_prior, fit_classes, fits_at
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR

TRUTH = ParetoNBD(1.5, 4, 0.6, 60)


def simulated(students, days, seed, model=TRUTH):
    T = np.full(students, days)
    return np.array([*model.simulate(T, seed)[:2], T])


def test_a_fit_is_the_same_to_the_bit_alone_or_among_others():
    classes = [simulated(students, 7 * week, week) for week, students in enumerate([3, 1, 90, 20])]
    together, alone = fit_classes(classes), [ParetoNBD.fit(*rows).model for rows in classes]
    assert together.parameters.tolist() == [list(astuple(model)) for model in alone]
    expected = [model.p_alive(*rows) for model, rows in zip(alone, classes, strict=True)]
    np.testing.assert_array_equal(together.p_alive(), np.concatenate(expected))


def test_borrowing_brings_small_classes_nearer_the_truth():
    finished = fit_classes([simulated(200, 120, seed) for seed in range(3)])
    prior = borrowed_prior(finished.parameters, finished.variances, np.ones(3, bool), horizon=14)
    small = [simulated(8, 14, seed) for seed in range(100)]
    truth = TRUTH.p_alive(*np.hstack(small))
    alone, helped = (fit_classes(small, [each] * 100).p_alive() for each in (WEAK_PRIOR, prior))
    assert np.abs(helped - truth).mean() < np.abs(alone - truth).mean() / 2


def test_a_modules_own_offering_outweighs_the_rest_of_the_institution():
    busy = ParetoNBD(1.5, 1, 0.6, 60)
    classes = [simulated(200, 120, 0, busy), *(simulated(200, 120, seed) for seed in range(9))]
    fits = fit_classes(classes)
    own, stranger = (
        borrowed_prior(fits.parameters, fits.variances, np.arange(10) == module, horizon=10)
        for module in (0, -1)
    )
    assert abs(own.mean[0] - np.log(15)) < 0.5 < abs(stranger.mean[0] - np.log(15))
    assert (own.sd < stranger.sd).all()


def test_intervals_made_together_are_those_of_each_class_alone():
    classes = [simulated(students, 7 * week, week) for week, students in enumerate([3, 1, 90, 20])]
    finished = fit_classes([simulated(200, 120, 0)])
    borrowed = borrowed_prior(finished.parameters, finished.variances, np.ones(1, bool), 14)
    priors = [WEAK_PRIOR, borrowed] * 2
    modes = fit_classes(classes, priors).points
    for rows, prior, fit in zip(classes, priors, fits_at(modes, classes, priors), strict=True):
        alone = ParetoNBD.fit(*rows, prior=prior)
        assert (fit.model, fit.converged) == (alone.model, alone.converged)
        assert fit.log_likelihood == alone.log_likelihood
        np.testing.assert_allclose(fit.p_alive_interval(), alone.p_alive_interval(), atol=1e-9)
