"""The Pareto/NBD's posterior mode for many classes in one pass, and priors that they lend."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.engagement import newton
from stillhere.tasks.models.engagement.fitting import Draws, Fit, even_draws, with_prior
from stillhere.tasks.models.engagement.histories import Histories
from stillhere.tasks.models.engagement.pareto_nbd import (
    START_OFFSETS,
    WEAK_PRIOR,
    ParetoLikelihood,
    ParetoNBD,
    coordinates_at,
    parameters_at,
)
from stillhere.tasks.models.engagement.priors import Prior
from stillhere.tasks.models.engagement.proposal import Proposal

# How far each coordinate strays between offerings of one module, and between any two courses:
# round figures from OULAD's presentations up to 2014B.
_BETWEEN_OFFERINGS = np.array([0.4, 0.3, 0.3, 1.0])
_BETWEEN_COURSES = np.array([0.8, 0.6, 0.7, 1.5])


@dataclass(frozen=True)
class ClassFits:
    """One row for each class. `correction` is how far the mode lay from the first guess."""

    histories: Histories
    points: Array
    parameters: Array
    correction: Array
    found: newton.Derivatives

    @property
    def converged(self) -> Mask:
        return newton.at_peak(self.found)

    @property
    def variances(self) -> Array:
        """The posterior variance of each coordinate, by Laplace's approximation."""
        return newton.covariance(self.found.hessian).diagonal(axis1=1, axis2=2)

    def p_alive(self) -> Array:
        """For every student of every class, in the order given."""
        model = ParetoNBD(*np.repeat(self.parameters, np.diff(self.histories.edges), axis=0).T)
        return model.evaluate(*self.histories.rows[:3])[1][self.histories.position]


def fit_classes(
    classes: Sequence[Array],
    priors: Sequence[Prior] | None = None,
    warm_start: Array | None = None,
    tolerance: float = 1e-7,
) -> ClassFits:
    """Fit each of `classes`, whose rows are x, t_x and T. No fit depends on the others.

    A `warm_start` is the `correction` of like classes, such as the same ones a week before.
    """
    likelihood = _likelihood_of(classes)
    priors = priors or [WEAK_PRIOR] * len(classes)
    objective = _log_posteriors(likelihood, priors)
    guesses = likelihood.guesses()
    offsets = START_OFFSETS[:, None] if warm_start is None else warm_start[None]
    points, found = newton.maximise(objective, guesses + offsets, tolerance)
    parameters = parameters_at(points, likelihood.histories.horizons)
    return ClassFits(likelihood.histories, points, parameters, points - guesses, found)


def fits_at(
    modes: Array, classes: Sequence[Array], priors: Sequence[Prior]
) -> Iterator[Fit[ParetoNBD]]:
    """What `ParetoNBD.fit` gives for each class, given the `points` that `fit_classes` found."""
    together = _likelihood_of(classes)
    objective = _log_posteriors(together, priors)
    found = objective(modes, np.arange(len(modes)))
    proposals = Proposal.around(modes, found.hessian, objective, WEAK_PRIOR)
    draws, densities = map(np.array, zip(*map(even_draws, proposals), strict=True))
    values, p_alive = together.at_draws(draws)
    by_class = np.split(p_alive, together.histories.edges[1:-1])
    peaks = newton.at_peak(found)
    for k, (rows, prior, at_peak) in enumerate(zip(classes, priors, peaks, strict=True)):
        likelihood, point = ParetoLikelihood(Histories.of(*rows)), modes[k]
        weights = softmax(values[k] + prior.log_kernel(draws[k]) - densities[k])
        yield Fit(
            model=likelihood.model_at(point),
            log_likelihood=float(found.value[k] - prior.log_kernel(point)),
            converged=bool(at_peak) and likelihood.is_no_plateau(point, prior),
            method="map",
            objective=float(found.value[k]),
            point=point,
            hessian=found.hessian[k],
            prior=prior,
            likelihood=likelihood,
            posterior=None,
            drawn=Draws(draws[k], weights, by_class[k].T),
        )


def _likelihood_of(classes: Sequence[Array]) -> ParetoLikelihood:
    numbers = np.repeat(np.arange(len(classes)), [rows.shape[1] for rows in classes])
    x, t_x, T = np.hstack(classes)
    return ParetoLikelihood(Histories.of(x, t_x, T, numbers))


def _log_posteriors(
    likelihood: ParetoLikelihood, priors: Sequence[Prior]
) -> Callable[[Array, Index], newton.Derivatives]:
    mean, sd = np.array([(prior.mean, prior.sd) for prior in priors]).swapaxes(0, 1)

    def derivatives(points: Array, which: Index) -> newton.Derivatives:
        found = likelihood.derivatives(points, which)
        return with_prior(found, points, Prior(mean[which], sd[which]))

    return derivatives


def borrowed_prior(parameters: Array, variances: Array, same_module: Mask, horizon: float) -> Prior:
    """The prior for a class watched for `horizon`, given the fits of finished courses.

    A normal hierarchy: all courses say where this module may lie, and its own offerings refine
    that. A whole course shows far better than its first weeks how fast students leave.
    """
    if not len(parameters):
        return WEAK_PRIOR
    # With the courses along the last axis, summing thousands of them is several times quicker.
    points = np.ascontiguousarray(coordinates_at(parameters, horizon).T)

    def updated(mean: Array, variance: Array, seen: Mask, spread: Array) -> tuple[Array, Array]:
        weights = seen / (variances.T + spread[:, None])
        precision = 1 / variance + weights.sum(axis=1)
        return (mean / variance + (weights * points).sum(axis=1)) / precision, 1 / precision

    within, between = _BETWEEN_OFFERINGS**2, _BETWEEN_COURSES**2
    mean, variance = updated(WEAK_PRIOR.mean, WEAK_PRIOR.sd**2, ~same_module, between)
    mean, variance = updated(mean, variance + between - within, same_module, within)
    return Prior(mean, np.sqrt(variance + within))
