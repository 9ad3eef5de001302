"""How a running course's hazard stands to a borrowed one, and the withdrawals that follow.

A course's hazard is the borrowed hazard times a ratio, published as `level`. Each week has a
further factor of its own, because deadlines and marks move withdrawals about in ways that no
smooth curve follows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln, xlogy

from stillhere.tasks.models.arrays import Array

# Coefficients of variation between modules, between a module's offerings, and between weeks.
# These and a rush's chance and size are the best weekly predictors on OULAD before 2014J, rounded.
# Those courses have too few rushes to say how rushes vary.
MODULE_SPREAD, OFFERING_SPREAD, WEEK_SPREAD = 0.75, 0.35, 0.3
# Weeks to come also suffer from the borrowed curve having the wrong shape. This is as wide as
# keeps the coverage of those courses' weekly intervals under 95%.
COMING_WEEK_SPREAD = 0.45
# Now and then a fee deadline or a purge of absent students multiplies one week's withdrawals.
# Such a week must not pass for a high ratio, which would inflate the rest of the course.
RUSH_CHANCE, RUSH_SIZE, RUSH_SPREAD = 0.03, 3.0, 0.7

INTERVAL = (0.05, 0.95)
_RATIOS = np.exp(np.linspace(-4, 4, 161))
_DRAWS = 1_000
_ORDINARY = 1 / (1 - RUSH_CHANCE + RUSH_CHANCE * RUSH_SIZE)


@dataclass(frozen=True)
class Projection:
    """Withdrawals in each coming week, and from now to that week's end, with 90% intervals."""

    expected: Array
    low: Array
    high: Array
    cumulative_low: Array
    cumulative_high: Array


@dataclass(frozen=True)
class HazardRatio:
    """The posterior of a course's hazard ratio, as weights on a fixed grid."""

    weights: Array

    @classmethod
    def given(
        cls, weekly: Array, weekly_expected: Array, earlier: float, earlier_expected: float
    ) -> Self:
        """From withdrawals so far by week, and in the module's earlier offerings in all.

        Each count comes with the number that the borrowed hazard expects of those then at risk.
        """
        log_weights = -0.5 * (np.log(_RATIOS) / MODULE_SPREAD + MODULE_SPREAD / 2) ** 2
        if earlier_expected > 0:
            log_weights += _log_count(earlier, earlier_expected * _RATIOS, OFFERING_SPREAD)
        seen = weekly_expected > 0
        counts, means = weekly[seen, None], _ORDINARY * weekly_expected[seen, None] * _RATIOS
        log_weights += np.logaddexp(
            np.log(1 - RUSH_CHANCE) + _log_count(counts, means, WEEK_SPREAD),
            np.log(RUSH_CHANCE) + _log_count(counts, RUSH_SIZE * means, RUSH_SPREAD),
        ).sum(axis=0)
        weights = np.exp(log_weights - log_weights.max())
        return cls(weights / weights.sum())

    @property
    def mean(self) -> float:
        return float(self.weights @ _RATIOS)

    def quantiles(self, count: int) -> Array:
        """Evenly spaced quantiles, which stand in for random draws."""
        middles = self.weights.cumsum() - self.weights / 2
        return np.interp((np.arange(count) + 0.5) / count, middles, _RATIOS)

    def project(self, hazards: Array, enrolled: int, seed: int) -> Projection:
        """What becomes of the `enrolled`, given the borrowed cumulative hazard of each week."""
        rng = np.random.default_rng(seed)
        rush = rng.random((hazards.size, _DRAWS)) < RUSH_CHANCE
        variance = np.where(rush, RUSH_SPREAD, COMING_WEEK_SPREAD) ** 2
        factors = _ORDINARY * np.where(rush, RUSH_SIZE, 1) * rng.gamma(1 / variance, variance)
        chances = -np.expm1(-hazards[:, None] * factors * self.quantiles(_DRAWS))
        counts, remaining = np.empty(chances.shape, dtype=int), np.full(_DRAWS, enrolled)
        for week, chance in enumerate(chances):
            counts[week] = rng.binomial(remaining, chance)
            remaining -= counts[week]
        # The mean follows the published curve exactly, with no noise from the simulation.
        expected = np.diff(-enrolled * np.expm1(-self.mean * hazards.cumsum()), prepend=0)
        weekly = np.quantile(counts, INTERVAL, axis=1, method="inverted_cdf")
        so_far = np.quantile(counts.cumsum(axis=0), INTERVAL, axis=1, method="inverted_cdf")
        return Projection(expected, *weekly, *so_far)


def _log_count(count: Array | float, mean: Array, spread: float) -> Array:
    """The negative binomial: a Poisson count whose mean varies by `spread`, as a gamma does."""
    shape = spread**-2
    ways = gammaln(count + shape) - gammaln(shape) - gammaln(count + 1)
    return ways - shape * np.log1p(mean / shape) + xlogy(count, mean / (mean + shape))
