"""The Pareto/NBD with covariates, such as prior GPA, that do not change during the course.

Fader and Hardie (2007), "Incorporating time-invariant covariates into the Pareto/NBD and BG/NBD
models": a student with covariates z has α exp(−γ₁·z) for α and β exp(−γ₂·z) for β.
"""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, as_numbers
from stillhere.tasks.models.engagement import quadrature
from stillhere.tasks.models.engagement.fitting import Fit, Likelihood, Method, Optimiser, estimate
from stillhere.tasks.models.engagement.histories import Histories, checked
from stillhere.tasks.models.engagement.newton import Derivatives
from stillhere.tasks.models.engagement.pareto_nbd import (
    WEAK_PRIOR,
    ParetoLikelihood,
    ParetoNBD,
    in_coordinates,
    parameters_at,
)
from stillhere.tasks.models.engagement.posterior import interval
from stillhere.tasks.models.engagement.priors import Prior


@dataclass(frozen=True)
class CovariateParetoNBD:
    """A Pareto/NBD whose rates depend on each student's covariates.

    Args:
        baseline: The model of a student whose covariates are at `centre`.
        centre: One value for each covariate.
        activity_effects: One more unit of a covariate multiplies the rate of activity by the
            exponential of its effect.
        leaving_effects: The same for the rate of leaving.
    """

    baseline: ParetoNBD
    centre: Array
    activity_effects: Array
    leaving_effects: Array

    def given(self, covariates: ArrayLike) -> ParetoNBD:
        """The model of these students, one to a row. A missing value counts as average."""
        z, base = np.nan_to_num(_table(covariates) - self.centre), self.baseline
        # Effects that run away under maximum likelihood must still give a finite model.
        activity, leaving = (
            np.exp(np.sum(z * effects, axis=-1).clip(-100, 100))
            for effects in (self.activity_effects, self.leaving_effects)
        )
        return ParetoNBD(base.r, base.alpha / activity, base.s, base.beta / leaving)

    @staticmethod
    def fit(
        x: ArrayLike,
        t_x: ArrayLike,
        T: ArrayLike,
        method: Method = "map",
        *,
        covariates: ArrayLike,
        optimiser: Optimiser = "newton",
        seed: int = 0,
    ) -> "CovariateFit":
        """As `ParetoNBD.fit`, with a row of `covariates` for each student."""
        likelihood = _Likelihood(checked(x, t_x, T).reshape(3, -1), _table(covariates))
        fit = estimate(likelihood, method, optimiser, None, seed)
        return CovariateFit(**vars(fit), effects=likelihood.effects_at(fit.point))


@dataclass(frozen=True)
class CovariateFit(Fit[ParetoNBD]):
    """`model` is that of the fitted students, in their order. `effects` applies to any others."""

    effects: CovariateParetoNBD

    def parameter_intervals(self, level: float = 0.9) -> Array:
        """Of the baseline's r, α, s and β, then the effects on activity, then those on leaving."""
        assert isinstance(self.likelihood, _Likelihood)
        points, weights, _ = self._draws
        found = self.likelihood.effects_at(points)
        baseline = np.column_stack(astuple(found.baseline))
        draws = np.hstack([baseline, found.activity_effects, found.leaving_effects])
        return interval(draws, weights, level)


def _table(covariates: ArrayLike) -> Array:
    table = np.atleast_1d(as_numbers(covariates))
    table = table[:, None] if table.ndim == 1 else table
    if (infinite := np.isinf(table).any(axis=1)).any():
        raise ValueError(f"row {np.argmax(infinite)} has an infinite covariate")
    return table


class _Likelihood(Likelihood[ParetoNBD]):
    """The Pareto/NBD's coordinates, then each effect per standard deviation of its covariate."""

    def __init__(self, rows: Array, covariates: Array) -> None:
        students, count = covariates.shape
        if students != rows.shape[1] or not students:
            raise ValueError(f"{rows.shape[1]} students came with {students} rows of covariates")
        weighted = np.vstack([rows, np.ones(students)])
        super().__init__(Histories(weighted, np.array([0, students]), np.arange(students)))
        known = np.ma.masked_invalid(covariates)
        spread = known.std(axis=0).filled(0)
        self._covariates, self._centre = covariates, known.mean(axis=0).filled(0)
        self._scale = np.where(spread > 1e-12 * np.abs(self._centre), spread, np.inf)
        self.prior = Prior(
            np.append(WEAK_PRIOR.mean, np.zeros(2 * count)),
            np.append(WEAK_PRIOR.sd, np.ones(2 * count)),
        )

    def effects_at(self, points: Array) -> CovariateParetoNBD:
        parameters = parameters_at(points[..., :4], self.histories.horizons[0])
        baseline = ParetoNBD(*np.moveaxis(parameters, -1, 0))
        activity, leaving = (half / self._scale for half in np.split(points[..., 4:], 2, axis=-1))
        return CovariateParetoNBD(baseline, self._centre, activity, leaving)

    def model_at(self, points: Array) -> ParetoNBD:
        return self.effects_at(points).given(self._covariates)

    def derivatives(self, points: Array) -> Derivatives:
        """Each student is a class of one, whose log α and log β move with the effects."""
        z = np.nan_to_num(self._covariates - self._centre) / self._scale
        students, count = z.shape
        moves = np.repeat(np.eye(4, points.shape[1])[None], students, axis=0)
        moves[:, 1, 4 : 4 + count] = moves[:, 3, 4 + count :] = -z
        first, sums = np.arange(students), []
        for point in points:
            parameters = np.column_stack(np.broadcast_arrays(*astuple(self.model_at(point))))
            value, gradient, hessian = quadrature.each_class(
                parameters, first, first + 1, self.histories.rows, True
            )
            curvature = np.tensordot(moves, hessian @ moves, axes=([0, 1], [0, 1]))
            sums.append((value.sum(), np.tensordot(gradient, moves), curvature))
        return in_coordinates(points, *map(np.array, zip(*sums, strict=True)))

    def starts(self) -> Array:
        without_effects = ParetoLikelihood(self.histories).starts()
        return np.pad(without_effects, ((0, 0), (0, 2 * len(self._centre))))
