"""Posterior draws, all of which start from a `Proposal`, and their summaries."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import scipy
from scipy.special import logsumexp

from stillhere.tasks.models import sampling
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.proposal import Proposal, Variates

LogDensity = Callable[[Array], Array]

_CHAINS, _CHAIN_LENGTH, _BURN_IN = 4, 1020, 20
_DRAWS, _ENOUGH = 256, 100
# A small class has a posterior far from the proposal, and needs the later counts of points.
_WEIGHED = 256, 2048, 16384
_LIVE_POINTS = 1500


@cache
def even_variates(count: int, dimensions: int) -> Variates:
    """Sobol's points, which fill a cube more evenly than chance. Every call gives the same."""
    cube = scipy.stats.qmc.Sobol(dimensions, scramble=False).random(count)
    return Variates.of(cube + 0.5 / count)


def by_importance(log_posterior: LogDensity, proposal: Proposal, seed: int) -> sampling.Posterior:
    """Importance sampling in one compiled call, with its draws resampled to equal weights.

    The evidence's error is that of independent points, and so overstates that of even ones.
    """
    for count in _WEIGHED:
        points, density = proposal.place(even_variates(count, len(proposal.order)))
        merit = log_posterior(points) - density
        total = logsumexp(merit)
        weights = np.exp(merit - total)
        if (effective_size := float(1 / np.sum(weights**2))) >= _ENOUGH:
            break
    rng = np.random.default_rng(seed)
    chosen = weights.cumsum()[:-1].searchsorted((rng.random() + np.arange(_DRAWS)) / _DRAWS)
    return sampling.Posterior(
        draws=points[rng.permutation(chosen)],
        effective_size=effective_size,
        converged=effective_size >= _ENOUGH,
        log_evidence=float(total - np.log(count)),
        log_evidence_error=float(np.std(weights) * np.sqrt(count)),
    )


def by_mcmc(log_posterior: LogDensity, proposal: Proposal, seed: int) -> sampling.Posterior:
    """Metropolis-Hastings with independent proposals (Tierney 1994, section 2.3).

    No proposal depends on the chain, so all are evaluated in one compiled call, and an accepted
    one forgets the past at once, where a random walk needs a dozen steps.
    """
    rng = np.random.default_rng(seed)
    points, density = proposal.draw(rng.random((_CHAINS * _CHAIN_LENGTH, len(proposal.order))))
    merit = (log_posterior(points) - density).tolist()
    luck = rng.standard_exponential(len(points)).tolist()
    states = list(range(len(points)))
    for step in range(len(points)):
        if step % _CHAIN_LENGTH and merit[step] + luck[step] <= merit[states[step - 1]]:
            states[step] = states[step - 1]
    return sampling.from_chains(points[states].reshape(_CHAINS, _CHAIN_LENGTH, -1)[:, _BURN_IN:])


def by_nested_sampling(
    log_posterior: LogDensity, proposal: Proposal, seed: int
) -> sampling.Posterior:
    """Nested sampling that starts from the proposal, not from the whole prior.

    dynesty takes the proposal for its prior and likelihood × prior / proposal for its likelihood.
    The product is the same, and so are the posterior and the evidence (Chen, Hobson, Das and
    Gelderblom 2019), but it need not first shrink through a million times too much space.
    """

    def log_ratio(cube: Array) -> float:
        point, density = proposal.draw(cube[None])
        return float(log_posterior(point)[0] - density[0])

    # The ratio is nearly level, so its contours are seldom worth bounding, and the last live
    # points measure what is left of the evidence well.
    found = sampling.nested(
        log_ratio,
        np.copy,
        len(proposal.order),
        seed=seed,
        live_points=_LIVE_POINTS,
        bound_below=30,
        dlogz=0.7,
    )
    return replace(found, draws=proposal.draw(found.draws)[0])


def modes(draws: Array) -> Array:
    """Each column's mode: the middle of the narrowest fifth of its draws (Venter 1967)."""
    ordered, span = np.sort(draws, axis=0), len(draws) // 5
    narrowest = np.argmin(ordered[span:] - ordered[: len(draws) - span], axis=0)
    return ordered[narrowest + span // 2, np.arange(draws.shape[1])]


def interval(draws: Array, weights: Array, level: float) -> Array:
    """The central interval of each column of `draws`, whose rows have `weights` that sum to 1."""
    if not 0 < level < 1:
        raise ValueError(f"an interval's level must be between 0 and 1, not {level}")
    # Sorting is quicker along the last axis.
    by_column = np.ascontiguousarray(draws.T)
    order, columns = by_column.argsort(), np.arange(len(by_column))
    reached = weights[order].cumsum(axis=1)
    places = np.array([(reached < (1 + side * level) / 2).sum(axis=1) for side in (-1, 1)])
    return by_column[columns, order[columns, places]]
