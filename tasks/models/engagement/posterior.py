"""Posterior draws that lean on the mode and its curvature, which Newton's method gives free."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import gammaln, softmax, stdtrit

from stillhere.tasks.models import sampling
from stillhere.tasks.models.engagement.histories import Array

LogDensity = Callable[[Array], Array]

# Student's t with few degrees of freedom has heavier tails than any posterior under normal priors.
_FREEDOM = 5.0
_CHAINS, _CHAIN_LENGTH, _BURN_IN = 4, 1050, 50
_PILOT = 512


@dataclass(frozen=True)
class Envelope:
    """A heavy-tailed stand-in for the posterior: `centre` + `root` · independent t variates."""

    centre: Array
    root: Array

    @classmethod
    def at_mode(cls, point: Array, hessian: Array) -> "Envelope":
        """Laplace's approximation, kept finite along any flat direction."""
        curvature, axes = np.linalg.eigh(-hessian)
        covariance = axes / np.maximum(curvature, 0.1) @ axes.T
        return cls(point, np.linalg.cholesky(covariance))

    def place(self, variates: Array) -> Array:
        return self.centre + variates @ self.root.T

    def log_density(self, variates: Array) -> Array:
        """The log-density at `place(variates)`."""
        half = (_FREEDOM + 1) / 2
        constant = gammaln(half) - gammaln(half - 0.5) - np.log(np.pi * _FREEDOM) / 2
        each = constant - np.log(self.root.diagonal()) - half * np.log1p(variates**2 / _FREEDOM)
        return np.sum(each, axis=-1)

    def spread(self, count: int) -> tuple[Array, Array]:
        """`count` evenly spread points and their log-densities, the same on every call."""
        variates = _even_variates(count, len(self.centre))
        return self.place(variates), self.log_density(variates)

    def refined(self, log_posterior: LogDensity) -> "Envelope":
        """The envelope moved to the posterior's mean and covariance, by importance sampling."""
        points, density = self.spread(_PILOT)
        weights = softmax(log_posterior(points) - density)
        centre = weights @ points
        seen = (points - centre).T * weights @ (points - centre)
        return Envelope(centre, np.linalg.cholesky(0.8 * seen + 0.2 * self.root @ self.root.T))


@cache
def _even_variates(count: int, dimensions: int) -> Array:
    """Halton's points with each margin made exactly even, as t variates."""
    from scipy.stats import qmc  # slow to import, and a plain fit has no need of it

    cube = qmc.Halton(dimensions, rng=0).random(count)
    return stdtrit(_FREEDOM, (cube.argsort(axis=0).argsort(axis=0) + 0.5) / count)


def by_mcmc(log_posterior: LogDensity, envelope: Envelope, seed: int) -> sampling.Posterior:
    """Metropolis-Hastings with independent proposals (Tierney 1994, section 2.3.3).

    No proposal depends on the chain, so all are evaluated in one compiled call, and an accepted
    one forgets the past at once, where a random walk needs some fifteen steps.
    """
    rng = np.random.default_rng(seed)
    envelope = envelope.refined(log_posterior)
    variates = rng.standard_t(_FREEDOM, (_CHAINS * _CHAIN_LENGTH, len(envelope.centre)))
    points = envelope.place(variates)
    merit = (log_posterior(points) - envelope.log_density(variates)).tolist()
    luck = rng.standard_exponential(len(points)).tolist()
    states = list(range(len(points)))
    for step in range(len(points)):
        if step % _CHAIN_LENGTH and merit[step] + luck[step] <= merit[states[step - 1]]:
            states[step] = states[step - 1]
    return sampling.from_chains(points[states].reshape(_CHAINS, _CHAIN_LENGTH, -1)[:, _BURN_IN:])


def by_nested_sampling(
    log_posterior: LogDensity, envelope: Envelope, seed: int, live_points: int
) -> sampling.Posterior:
    """Nested sampling that starts from the envelope, not from the whole prior.

    dynesty takes the envelope for its prior and likelihood × prior / envelope for its likelihood.
    The product is the same, and so are the posterior and the evidence (Chen, Hobson, Das and
    Gelderblom 2019), but it need not first shrink through e²⁰ of empty prior.
    """
    refined = envelope.refined(log_posterior)
    wide = Envelope(refined.centre, 1.3 * refined.root)

    def log_ratio(variates: Array) -> float:
        return float(log_posterior(wide.place(variates[None]))[0] - wide.log_density(variates))

    found = sampling.nested(
        log_ratio,
        lambda cube: stdtrit(_FREEDOM, cube),
        len(wide.centre),
        seed=seed,
        live_points=live_points,
    )
    return replace(found, draws=wide.place(found.draws))


def quantiles(draws: Array, weights: Array, levels: tuple[float, ...]) -> Array:
    """Quantiles of each column of `draws`, whose rows have `weights` that sum to 1."""
    order = np.argsort(draws, axis=0)
    reached = np.cumsum(weights[order], axis=0)
    places = np.array([np.sum(reached < level, axis=0) for level in levels])
    return np.take_along_axis(draws, np.take_along_axis(order, places, axis=0), axis=0)
