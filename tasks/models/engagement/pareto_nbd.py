"""The Pareto/NBD of Schmittlein, Morrison and Colombo (1987), as the ACE-3 paper applies it."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, exprel

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.engagement import quadrature
from stillhere.tasks.models.engagement.fitting import Fit, Likelihood
from stillhere.tasks.models.engagement.histories import Histories
from stillhere.tasks.models.engagement.model import EngagementModel, Parameter
from stillhere.tasks.models.engagement.newton import Derivatives, covariance
from stillhere.tasks.models.engagement.priors import Prior

# The coordinates are the logarithms of
#   r T / α            the mean events over the time watched,
#   r                  how alike the students' rates are,
#   s log(1 + T / β)   the cumulative hazard of leaving by T,
#   β / T              how evenly the leaving is spread over that time.
# A class pins down the third even where s and β run off together, so that in these coordinates
# the posterior is close to normal and Newton's method needs few steps.
WEAK_PRIOR = Prior(mean=np.array([2.0, 0.5, -2.0, 0.0]), sd=np.array([4.0, 1.5, 1.5, 2.0]))

# Where some students never came, a second peak can have them all leave at the very start.
START_OFFSETS = np.array([[0.0, 0, 0, 0], [0, 0, -1, -7]])


@dataclass(frozen=True)
class ParetoNBD(EngagementModel):
    """Events at a Poisson rate λ ~ Gamma(r, α), for a lifetime of rate μ ~ Gamma(s, β).

    Args:
        r: Shape of the students' event rates. The larger it is, the more alike they are.
        alpha: In units of time. The mean event rate is r / alpha.
        s: Shape of the students' rates of leaving.
        beta: In units of time. The mean rate of leaving is s / beta.
    """

    r: Parameter
    alpha: Parameter
    s: Parameter
    beta: Parameter

    def evaluate(self, x: Array, t_x: Array, T: Array) -> tuple[Array, Array]:
        columns = np.broadcast_arrays(self.r, self.alpha, self.s, self.beta, x, t_x, T)
        found = quadrature.each_student(np.array(columns, dtype=float, order="C").reshape(7, -1))
        log_likelihood, p_alive = found.reshape(2, *columns[0].shape)
        return log_likelihood, p_alive

    def _expected_if_alive(self, t: Array, x: Array, T: Array) -> Array:
        # Fader and Hardie (2005), the conditional expectation; exprel removes its pole at s = 1.
        stretch = np.log1p(t / (self.beta + T))
        time_here = (self.beta + T) * stretch * exprel((1 - self.s) * stretch)
        return (self.r + x) / (self.alpha + T) * time_here

    def _draw(self, T: Array, rng: np.random.Generator) -> tuple[Array, Array, Mask]:
        rate = rng.gamma(self.r, 1 / self.alpha, T.shape)
        with np.errstate(over="ignore"):
            lifetime = self.beta * np.expm1(rng.standard_exponential(T.shape) / self.s)
        here = np.minimum(lifetime, T)
        x = rng.poisson(rate * here).astype(float)
        last = here * rng.random(T.shape) ** (1 / np.maximum(x, 1))
        return x, np.where(x > 0, last, 0.0), lifetime > T

    @classmethod
    def _likelihood(cls, histories: Histories) -> "ParetoLikelihood":
        return ParetoLikelihood(histories)


def parameters_at(points: Array, horizon: Parameter) -> Array:
    """(r, α, s, β) along the last axis, from coordinates along the last axis."""
    parameters = np.exp(points)
    events, r, hazard, spread = (parameters[..., axis] for axis in range(4))
    s = hazard / np.log1p(1 / spread)
    return np.stack([r, r * horizon / events, s, spread * horizon], axis=-1)


def coordinates_at(parameters: Array, horizon: Parameter) -> Array:
    """The inverse of `parameters_at`."""
    r, alpha, s, beta = (parameters[..., axis] for axis in range(4))
    hazard = s * np.log1p(horizon / beta)
    return np.log(np.stack([r * horizon / alpha, r, hazard, beta / horizon], axis=-1))


def standard_errors(fit: Fit[ParetoNBD]) -> Array:
    """Of (r, α, s, β), by the delta method from the curvature at the mode."""
    jacobian = _jacobian(fit.point[None])[0]
    of_logarithms = jacobian @ covariance(fit.hessian) @ jacobian.T
    return np.array(astuple(fit.model)) * np.sqrt(of_logarithms.diagonal())


def in_coordinates(points: Array, value: Array, gradient: Array, hessian: Array) -> Derivatives:
    """Derivatives in the logarithms of (r, α, s, β), carried over by the chain rule.

    Any further variables, such as the effects of covariates, are their own coordinates.
    """
    jacobian = _jacobian(points)
    bend = jacobian[:, 2, 3]
    hessian = jacobian.swapaxes(1, 2) @ hessian @ jacobian
    hessian[:, 3, 3] += gradient[:, 2] * bend * (bend - expit(points[:, 3]))
    return Derivatives(value, (gradient[:, None] @ jacobian)[:, 0], hessian)


def _jacobian(points: Array) -> Array:
    """How the logarithms of (r, α, s, β) move with the coordinates. Only s bends."""
    jacobian = np.repeat(np.eye(points.shape[1])[None], len(points), axis=0)
    jacobian[:, :2, :2] = [[0, 1], [-1, 1]]
    jacobian[:, 2, 3] = expit(-points[:, 3]) / np.logaddexp(0, -points[:, 3])
    return jacobian


class ParetoLikelihood(Likelihood[ParetoNBD]):
    """Compiled sums and exact derivatives. Each point may belong to a class of its own."""

    prior = WEAK_PRIOR

    @cached_property
    def _horizons(self) -> Array:
        return self.histories.horizons

    def model_at(self, points: Array) -> ParetoNBD:
        return ParetoNBD(*np.moveaxis(parameters_at(points, self._horizons[0]), -1, 0))

    def starts(self) -> Array:
        return self.guesses() + START_OFFSETS

    def guesses(self) -> Array:
        """Rough estimates by moments, one row for each class."""
        x, t_x, T, _ = self.histories.rows
        average = self.histories.mean
        mean = average(x) + 0.05
        excess = np.maximum(average(x**2) - mean**2 - mean, mean**2 / 10)
        # The last of x events falls on average x / (x + 1) of the way through a student's stay.
        stayed = (average(t_x) + 1e-9) / (average(T * x / (x + 1)) + 1e-9)
        hazard = (3 * (1 - stayed)).clip(0.03, 2)
        shape = mean**2 / excess * (1 + hazard / 2)
        return np.log(np.column_stack([mean * (1 + hazard), shape, hazard, np.ones_like(mean)]))

    def values(self, points: Array) -> Array:
        return self._sums(points, np.zeros(len(points), np.int64), derivatives=False)[0]

    def derivatives(self, points: Array, classes: Index | None = None) -> Derivatives:
        classes = np.zeros(len(points), np.int64) if classes is None else classes
        return in_coordinates(points, *self._sums(points, classes, derivatives=True))

    def at_draws(self, points: Array) -> tuple[Array, Array]:
        """For points by class and draw: log-likelihoods likewise, and P(alive) by history."""
        parameters = parameters_at(points, self._horizons[:, None])
        return quadrature.each_draw(parameters, self.histories.edges, self.histories.rows)

    def _sums(self, points: Array, classes: Index, derivatives: bool) -> tuple[Array, Array, Array]:
        parameters, edges = parameters_at(points, self._horizons[classes]), self.histories.edges
        return quadrature.each_class(
            np.ascontiguousarray(parameters),
            edges[classes],
            edges[classes + 1],
            self.histories.rows,
            derivatives,
        )
