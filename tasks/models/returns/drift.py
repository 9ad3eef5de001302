"""How the rate of returning moves from term to term, beyond what its students' records explain.

A term's *shift* is what must be added to the model's log-odds to give the number who returned.
"""

from typing import NamedTuple

import numpy as np
import scipy

from stillhere.tasks.models.arrays import Array

_HALF_LIFE_DAYS, _ERROR_HALF_LIFE_DAYS = 270, 1460
# A term at the same time of year counts this many times over.
_SAME_SEASON = 2
# What a forecast's error is taken to be, in log-odds, and how many past errors that is worth.
_USUAL_ERROR, _WORTH = 0.1, 2
_USUAL_GROUP_SPREAD, _LEAST_GROUP_SPREAD = 0.1, 0.05
_LEVEL = 0.9


class Shifts(NamedTuple):
    """Earlier terms, oldest first. `noise` is the variance that chance alone gives each shift."""

    day: Array
    season: np.ndarray
    shift: Array
    noise: Array

    def until(self, day: float) -> "Shifts":
        return Shifts(*(column[self.day <= day] for column in self))

    def forecast(self, season: str) -> float:
        """The shift of a later term: a mean in which recent terms count most."""
        if not len(self.day):
            return 0.0
        weights = 0.5 ** ((self.day[-1] - self.day) / _HALF_LIFE_DAYS)
        weights *= np.where(self.season == season, _SAME_SEASON, 1) / (self.noise + _USUAL_ERROR**2)
        return round(float(np.average(self.shift, weights=weights)), 9)

    def error(self, day: float) -> tuple[float, float]:
        """The variance of the forecast for a term that starts on `day`, and its degrees of freedom.

        They come from forecasting each earlier term from as far back as this one is.
        """
        squares, worth = _WORTH * _USUAL_ERROR**2, float(_WORTH)
        for start, season, shift, noise in zip(*self, strict=True):
            # Terms begin a few weeks earlier or later from year to year.
            earlier = self.until(min(start - (day - self.day[-1]) + 60, start - 1))
            if season in earlier.season:
                weight = 0.5 ** ((self.day[-1] - start) / _ERROR_HALF_LIFE_DAYS)
                # The error of a small term is mostly chance, and says little.
                weight *= (_USUAL_ERROR**2 / (_USUAL_ERROR**2 + noise)) ** 2
                squares += weight * ((shift - earlier.forecast(season)) ** 2 - noise)
                worth += weight
        return max(squares / worth, _USUAL_ERROR**2 / 8), worth + _WORTH


def group_variance(surplus: Array, variance: Array) -> float:
    """How far a group's log-odds stray from its term's, as a variance, by the method of moments.

    `surplus` is each group's returners less those expected, and `variance` what chance gives it.
    """
    weights = (variance + (variance * _USUAL_GROUP_SPREAD) ** 2) ** -2.0
    prior = _WORTH * _USUAL_GROUP_SPREAD**-4
    excess = weights @ ((surplus**2 - variance) * variance**2) + prior * _USUAL_GROUP_SPREAD**2
    return round(max(float(excess / (weights @ variance**4 + prior)), _LEAST_GROUP_SPREAD**2), 9)


def interval(
    students: Array, expected: Array, variance: Array, drifted: Array, freedom: float
) -> tuple[Array, Array]:
    """Each group's 90% interval, from its count's own variance and that due to the term's shift."""
    total = np.maximum(variance + drifted, 1e-12)
    # Only the drift's variance is estimated (Satterthwaite).
    own_freedom = freedom / np.maximum(drifted / total, 1e-3) ** 2
    reach = scipy.stats.t.ppf((1 + _LEVEL) / 2, own_freedom) * np.sqrt(total)
    low = np.minimum(np.ceil(expected - reach), np.floor(expected))
    high = np.maximum(np.floor(expected + reach), np.ceil(expected))
    return np.maximum(low, 0), np.minimum(high, students)
