"""The Pareto/NBD's posterior mode for many classes in one pass, and priors that they lend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.engagement import newton
from stillhere.tasks.models.engagement.fitting import with_prior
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

# How far each coordinate strays between offerings of one module, and between any two courses:
# round figures from OULAD's presentations up to 2014B.
_BETWEEN_OFFERINGS = np.array([0.4, 0.3, 0.3, 1.0])
_BETWEEN_COURSES = np.array([0.8, 0.6, 0.7, 1.5])


@dataclass(frozen=True)
class ClassFits:
    """One row for each class. `correction` is how far the mode lay from the first guess."""

    histories: Histories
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
    numbers = np.repeat(np.arange(len(classes)), [rows.shape[1] for rows in classes])
    x, t_x, T = np.hstack(classes)
    likelihood = ParetoLikelihood(Histories.of(x, t_x, T, numbers))
    priors = priors or [WEAK_PRIOR] * len(classes)
    mean, sd = np.array([(prior.mean, prior.sd) for prior in priors]).swapaxes(0, 1)

    def objective(points: Array, which: Index) -> newton.Derivatives:
        found = likelihood.derivatives(points, which)
        return with_prior(found, points, Prior(mean[which], sd[which]))

    guesses = likelihood.guesses()
    offsets = START_OFFSETS[:, None] if warm_start is None else warm_start[None]
    points, found = newton.maximise(objective, guesses + offsets, tolerance)
    parameters = parameters_at(points, likelihood.histories.horizons)
    return ClassFits(likelihood.histories, parameters, points - guesses, found)


def borrowed_prior(parameters: Array, variances: Array, same_module: Mask, horizon: float) -> Prior:
    """The prior for a class watched for `horizon`, given the fits of finished courses.

    A normal hierarchy: all courses say where this module may lie, and its own offerings refine
    that. A whole course shows far better than its first weeks how fast students leave.
    """
    if not len(parameters):
        return WEAK_PRIOR
    points = coordinates_at(parameters, horizon)

    def updated(mean: Array, variance: Array, seen: Array, noise: Array) -> tuple[Array, Array]:
        precision = 1 / variance + np.sum(1 / noise, axis=0)
        return (mean / variance + np.sum(seen / noise, axis=0)) / precision, 1 / precision

    within, between = _BETWEEN_OFFERINGS**2, _BETWEEN_COURSES**2
    others = ~same_module
    mean, variance = updated(
        WEAK_PRIOR.mean, WEAK_PRIOR.sd**2, points[others], variances[others] + between
    )
    mean, variance = updated(
        mean, variance + between - within, points[same_module], variances[same_module] + within
    )
    return Prior(mean, np.sqrt(variance + within))
