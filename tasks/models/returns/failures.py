"""How many of a student's courses they will fail, when their chances rise and fall together.

Each course has a normal score that shares one factor with the student's others: a Gaussian copula.
"""

import numpy as np
import scipy
from scipy.special import ndtr, ndtri

from stillhere.tasks.models.arrays import Array

_FACTOR, _WEIGHTS = np.polynomial.hermite_e.hermegauss(21)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
_MOST_CORRELATION = 0.85
# For records that name no courses, or too few students with two.
USUAL_CORRELATION = 0.5
_LEAST_PAIRS = 200


def count_chances(p_fail: Array, correlation: float) -> Array:
    """For each row of chances, those of failing 0, 1, 2, … courses. Pad a short row with zeros."""
    students, courses = p_fail.shape
    chances = np.zeros((courses + 1, students, len(_FACTOR)))
    chances[0] = 1
    for course, p in enumerate(p_fail.T):
        takes = np.flatnonzero(p > 0)
        given, before = _given_factor(p[takes], correlation), chances[: course + 1, takes]
        chances[: course + 1, takes] = before * (1 - given)
        chances[1 : course + 2, takes] += before * given
    return (chances @ _WEIGHTS).T


def fit_correlation(failed: Array, taken: Array) -> float:
    """The correlation at which two courses of one student are both failed as often as they were."""
    pairs = np.sum(taken * (taken - 1))
    if pairs < _LEAST_PAIRS:
        return USUAL_CORRELATION
    one, both = np.sum(failed * (taken - 1)) / pairs, np.sum(failed * (failed - 1)) / pairs

    def excess(correlation: float) -> float:
        return float(_given_factor(np.array([one]), correlation)[0] ** 2 @ _WEIGHTS - both)

    if excess(0) >= 0:
        return 0.0
    if excess(_MOST_CORRELATION) <= 0:
        return _MOST_CORRELATION
    return round(scipy.optimize.brentq(excess, 0, _MOST_CORRELATION), 6)


def _given_factor(p: Array, correlation: float) -> Array:
    return ndtr((ndtri(p)[:, None] + correlation**0.5 * _FACTOR) / (1 - correlation) ** 0.5)
