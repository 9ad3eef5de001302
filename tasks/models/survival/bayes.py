"""Posteriors for any distribution, by Metropolis-Hastings and by nested sampling."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models import sampling
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.sampling import Posterior
from stillhere.tasks.models.survival.fitting import Bounds, D, Fit, Space, highest
from stillhere.tasks.models.survival.sample import Sample

# The paper does not give the bounds of its uniform priors. The rate's are per longest duration.
SHAPE_PRIOR = (0.01, 10.0)
RATE_PRIOR = (0.01, 100.0)
_NUDGE = 1e-6
_LONGEST_STEP = 0.5
_FURTHEST_BELOW_PEAK = 20.0
_SCATTERED = 400


@dataclass(frozen=True)
class BayesFit(Generic[D]):
    """Draws of a family's parameters, in the order of `family.names()`."""

    family: type[D]
    posterior: Posterior

    @property
    def means(self) -> dict[str, float]:
        return dict(zip(self.family.names(), self.posterior.draws.mean(0).tolist(), strict=True))

    @property
    def deviations(self) -> dict[str, float]:
        return dict(zip(self.family.names(), self.posterior.draws.std(0).tolist(), strict=True))

    @property
    def curves(self) -> D:
        """Every draw at once: a method given an array of times returns one row per draw.

        Summarise these, not the parameters. The mean of a curved ridge lies off the ridge, so the
        curve at `means` can fit far worse than any draw does.
        """
        return self.family(*self.posterior.draws.T[..., None])

    def band(self, t: ArrayLike, level: float = 0.9) -> Array:
        """The lower limit, the median and the upper limit of survival at each time."""
        return np.quantile(self.curves.sf(t), [(1 - level) / 2, 0.5, (1 + level) / 2], axis=0)


def metropolis(
    family: type[D],
    sample: Sample,
    bounds: Bounds | None = None,
    *,
    seed: int,
    chains: int = 4,
    steps: int = 20_000,
) -> BayesFit[D]:
    """The paper's sampler (section 5.2.1): 20,000 steps, 2,000 of them burn-in, thinned by 10."""
    space = _prior_space(family, sample, bounds)
    top = highest(family, sample, space.low, space.high).point
    # The walk is in logarithms, where a uniform prior has density e^x.
    return _walk(
        space,
        top,
        (~family.signed()).astype(float),
        seed,
        chains,
        steps,
        max(steps // 10, 500),
        thin=10,
    )


def around(fit: Fit[D], *, seed: int) -> BayesFit[D]:
    """A short run for a credible band, with a prior flat in the logarithms of the parameters.

    The paper's priors exclude the ridge on which real courses lie; this one covers all that the
    fit searched. So short a run does not travel the ridge, but the curve hardly changes along it.
    The band's ends lie within about a twentieth of its width of a long run's.
    """
    space = Space(type(fit.model), fit.sample, None)
    top = space.point(np.array(list(fit.model.parameters.values()))).clip(space.low, space.high)
    return _walk(space, top, np.zeros(top.size), seed, chains=25, steps=160, burn_in=80, thin=5)


def nested(
    family: type[D], sample: Sample, bounds: Bounds | None = None, *, seed: int
) -> BayesFit[D]:
    """The posterior of `metropolis` with its evidence, which depends on the priors' bounds."""
    space = _prior_space(family, sample, bounds)
    low, high = space.parameters(space.low), space.parameters(space.high)
    posterior = sampling.nested(
        lambda values: family.log_likelihoods(space.point(values)[None], sample)[0] + space.offset,
        lambda cube: low + cube * (high - low),
        low.size,
        seed=seed,
        max_calls=1_000_000,
        sample="rslice",
    )
    return BayesFit(family, posterior)


def _prior_space(family: type[D], sample: Sample, bounds: Bounds | None) -> Space[D]:
    if bounds is None and sample.size:
        low = np.where(family.signed(), -SHAPE_PRIOR[1], SHAPE_PRIOR[0])
        high = np.full(low.size, SHAPE_PRIOR[1])
        low[-1], high[-1] = np.divide(RATE_PRIOR, sample.horizon)
        bounds = low, high
    return Space(family, sample, bounds)


def _walk(
    space: Space[D],
    top: Array,
    tilt: Array,
    seed: int,
    chains: int,
    steps: int,
    burn_in: int,
    thin: int,
) -> BayesFit[D]:
    """Chains scattered about the point `top`, under a prior with log-density `tilt` · point."""
    family, sample = space.family, space.sample
    gone = max(1 - float(sample.kaplan_meier(sample.horizon)), 1 / sample.size)
    quantiles = 0.15 * gone, 0.85 * gone

    def log_density(walkers: Array) -> Array:
        points = family.straighten(walkers, quantiles, back=True)
        inside = np.fmin(np.fmax(points, space.low), space.high)
        density = family.log_likelihoods(inside, sample) + inside @ tilt
        return np.where((inside == points).all(axis=1), density, -np.inf)

    # The first proposals follow the curvature at the top, carried into the walk's coordinates.
    nudges = _NUDGE * np.eye(top.size + 1, top.size, k=-1)
    centre, *nudged = family.straighten(top + nudges, quantiles, back=False)
    jacobian = (np.array(nudged) - centre).T / _NUDGE
    covariance = jacobian @ space.covariance(top, floor=_LONGEST_STEP**-2) @ jacobian.T
    covariance += 1e-9 * np.trace(covariance) * np.eye(top.size)
    # R-hat needs chains that start apart; any that cannot be placed start at the top.
    scatter = np.random.default_rng(seed).multivariate_normal(centre, covariance, _SCATTERED)
    peak = family.log_likelihoods(top[None], sample) + top @ tilt
    plausible = scatter[log_density(scatter) > peak - _FURTHEST_BELOW_PEAK]
    starts = np.vstack([plausible, np.tile(centre, (chains, 1))])[:chains]
    walk = sampling.metropolis(
        log_density, starts, covariance, seed=seed, steps=steps, burn_in=burn_in, thin=thin
    )
    draws = space.parameters(family.straighten(walk.draws, quantiles, back=True))
    return BayesFit(family, replace(walk, draws=draws))
