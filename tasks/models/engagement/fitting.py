"""Estimation, shared by every engagement model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar, get_args

import numpy as np
from scipy.special import softmax

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement import newton, posterior
from stillhere.tasks.models.engagement.histories import Histories
from stillhere.tasks.models.engagement.newton import LIMIT, Derivatives
from stillhere.tasks.models.engagement.optimisers import search
from stillhere.tasks.models.engagement.priors import Prior
from stillhere.tasks.models.engagement.proposal import Proposal
from stillhere.tasks.models.sampling import Posterior

Method = Literal["map", "mle", "importance", "mcmc", "nested"]
Optimiser = Literal["newton", "nelder-mead", "powell", "l-bfgs-b", "differential-evolution"]

_DRAWS_PER_PARAMETER = 32
# Points × histories evaluated at once, which bounds the memory of a large class.
_BLOCK = 200_000
# Well above the error in one student's log-likelihood, which reaches 1e-7 at the wall.
_ROUNDING = 1e-6
# Up to here a parameter is in the hundreds at most, and rounding cannot pass for curvature.
_MODERATE = 6.0


class Evaluates(Protocol):
    def evaluate(self, x: Array, t_x: Array, T: Array) -> tuple[Array, Array]: ...


Model = TypeVar("Model", bound=Evaluates, covariant=True)


class Likelihood(ABC, Generic[Model]):
    """One model's likelihood of one class, as a function of the model's coordinates.

    A model supplies its weak `prior` and `model_at`, and may add starts and exact derivatives.
    """

    prior: Prior

    def __init__(self, histories: Histories) -> None:
        self.histories = histories

    @abstractmethod
    def model_at(self, points: Array) -> Model:
        """The model at coordinates that run along the last axis of `points`."""

    def starts(self) -> Array:
        """Where to climb from, the most promising first."""
        return self.prior.mean[None]

    def each(self, points: Array) -> Array:
        """The log-likelihood and P(alive), each by point and distinct history."""
        x, t_x, T, _ = self.histories.rows
        blocks = np.array_split(points, min(len(points), 1 + len(points) * len(x) // _BLOCK))
        found = [self.model_at(block[:, None]).evaluate(x, t_x, T) for block in blocks]
        return np.concatenate(found, axis=1)

    def values(self, points: Array) -> Array:
        return np.sum(self.each(points)[0] * self.histories.rows[3], axis=1)

    def derivatives(self, points: Array) -> Derivatives:
        return newton.by_differences(self.values, points)

    def log_posterior(self, prior: Prior, points: Array) -> Array:
        return self.values(points.clip(-LIMIT, LIMIT)) + prior.log_kernel(points)

    def is_no_plateau(self, point: Array, prior: Prior) -> bool:
        """Whether what looks like a peak is one: a whole step each way loses more than rounding.

        Where a parameter has run off into the millions, a curvature found by small differences is
        rounding error magnified, and may look like a peak's. A long step is not deceived.
        """
        if np.abs(point).max() < _MODERATE:
            return True
        steps = np.eye(len(point))
        centre, *around = self.log_posterior(
            prior, np.vstack([point, point + steps, point - steps])
        )
        return bool(max(around) < centre - _ROUNDING * self.histories.rows[3].sum())

    def proposal(self, mode: Array, hessian: Array, prior: Prior) -> Proposal:
        """An approximation to the posterior under `prior`, given its mode and Hessian."""
        [found] = Proposal.around(
            mode[None],
            hessian[None],
            lambda at, _: with_prior(self.derivatives(at), at, prior),
            self.prior,
        )
        return found


def with_prior(found: Derivatives, points: Array, prior: Prior) -> Derivatives:
    """The derivatives of a log-likelihood, turned into those of the log-posterior."""
    precision = prior.sd**-2
    return Derivatives(
        found.value + prior.log_kernel(points),
        found.gradient - (points - prior.mean) * precision,
        found.hessian - precision[..., None] * np.eye(points.shape[1]),
    )


class Draws(NamedTuple):
    """Points, their weights, and P(alive) at each for every distinct history."""

    points: Array
    weights: Array
    p_alive: Array


@dataclass(frozen=True)
class Fit(Generic[Model]):
    """A fitted model, and what is known of its uncertainty.

    `converged` is true at a real maximum, or after sampling that passed its diagnostics. It is
    false where the likelihood only levels off as parameters run away, though `model` then still
    scores well. `objective` is what was maximised, and `point` is `model` in coordinates.
    """

    model: Model
    log_likelihood: float
    converged: bool
    method: Method
    objective: float
    point: Array
    hessian: Array
    prior: Prior
    likelihood: Likelihood[Model]
    posterior: Posterior | None
    # Given where many classes' were made together.
    drawn: Draws | None = field(default=None, kw_only=True)

    def p_alive_draws(self) -> tuple[Array, Array]:
        """Posterior draws of P(alive), a column for each fitted student, and the rows' weights."""
        _, weights, p_alive = self._draws
        return p_alive[:, self.likelihood.histories.position], weights

    def p_alive_interval(self, level: float = 0.9) -> Array:
        """The low and the high end of each fitted student's central credible interval."""
        _, weights, p_alive = self._draws
        return posterior.interval(p_alive, weights, level)[:, self.likelihood.histories.position]

    def parameter_intervals(self, level: float = 0.9) -> Array:
        """The same for the model's parameters, in their order."""
        points, weights, _ = self._draws
        parameters = vars(self.likelihood.model_at(points[:, None])).values()
        return posterior.interval(np.hstack(list(parameters)), weights, level)

    @cached_property
    def _draws(self) -> Draws:
        """The sampler's, or else the proposal's, corrected by importance weights."""
        if self.drawn:
            return self.drawn
        if self.posterior is not None:
            points = self.posterior.draws
            weights = np.full(len(points), 1 / len(points))
            return Draws(points, weights, self.likelihood.each(points)[1])
        points, density = even_draws(self.likelihood.proposal(self.point, self.hessian, self.prior))
        values, p_alive = self.likelihood.each(points)
        total = np.sum(values * self.likelihood.histories.rows[3], axis=1)
        return Draws(points, softmax(total + self.prior.log_kernel(points) - density), p_alive)


def even_draws(proposal: Proposal) -> tuple[Array, Array]:
    """The points for importance sampling, and the proposal's log-density at each."""
    parameters = len(proposal.order)
    # Sobol's points are even only in powers of two.
    count = 2 ** (_DRAWS_PER_PARAMETER * parameters - 1).bit_length()
    points, density = proposal.place(posterior.even_variates(count, parameters))
    return points.clip(-LIMIT, LIMIT), density


def estimate(
    likelihood: Likelihood[Model],
    method: Method,
    optimiser: Optimiser,
    prior: Prior | None,
    seed: int,
) -> Fit[Model]:
    """Find the mode and, if `method` asks for it, sample the posterior around it."""
    for name, given, known in (("method", method, Method), ("optimiser", optimiser, Optimiser)):
        if given not in get_args(known):
            raise ValueError(f"{name} must be one of {', '.join(get_args(known))}, not {given!r}")
    belief = prior or likelihood.prior
    belief = belief.flat() if method == "mle" else belief

    log_posterior = partial(likelihood.log_posterior, belief)

    def derivatives(points: Array, _problems: object = None) -> Derivatives:
        return with_prior(likelihood.derivatives(points), points, belief)

    if optimiser == "newton":
        points, found = newton.maximise(derivatives, likelihood.starts()[:, None])
    else:
        points = search(optimiser, log_posterior, derivatives, likelihood.starts(), seed)
        found = derivatives(points)
    best = int(np.argmax(found.value))
    point = points[best]
    converged = bool(newton.at_peak(found)[best]) and likelihood.is_no_plateau(point, belief)
    log_likelihood = found.value[best] - belief.log_kernel(point)

    sampled = None
    samplers = {
        "importance": posterior.by_importance,
        "mcmc": posterior.by_mcmc,
        "nested": posterior.by_nested_sampling,
    }
    if sample := samplers.get(method):
        proposal = likelihood.proposal(point, found.hessian[best], belief)
        sampled = sample(lambda at: log_posterior(at) + belief.log_constant, proposal, seed)
        point, converged = np.median(sampled.draws, axis=0), sampled.converged
        log_likelihood = likelihood.values(point[None])[0]
    return Fit(
        model=likelihood.model_at(point),
        log_likelihood=float(log_likelihood),
        converged=converged,
        method=method,
        objective=float(found.value[best]),
        point=point,
        hessian=found.hessian[best],
        prior=belief,
        likelihood=likelihood,
        posterior=sampled,
    )
