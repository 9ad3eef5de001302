"""How well a score foresaw failure. A higher score means more risk, and intervals are of 95%.

Where each student has `repeats` rows on average, such as one a week, an interval is as wide as if
they had one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from stillhere.tasks.models.arrays import Array, Mask

_Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


def auroc(score: Array, failed: Mask, repeats: float = 1) -> Estimate:
    """The chance that a student who failed outranks one who passed, with DeLong's interval.

    It needs one student of each kind, and the interval needs two.
    """
    failures, passes = np.sort(score[failed]), np.sort(score[~failed])
    outranked, outranking = _share_below(failures, passes), _share_below(passes, failures)
    value = float(outranked.mean())
    if min(len(outranked), len(outranking)) < 2:
        return Estimate(value)
    half = _Z * _error(outranked, outranking) * repeats**0.5
    return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))


def auroc_alone(score: Array, failed: Mask) -> float:
    """The same with no interval, in half the time."""
    return float(_share_below(np.sort(score[failed]), np.sort(score[~failed])).mean())


def _share_below(scores: Array, others: Array) -> Array:
    """For each score, of the sorted others. A tie counts as half."""
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / (2 * len(others))


def _error(*placements: Array) -> float:
    return float(np.sqrt(sum(each.var(ddof=1) / len(each) for each in placements)))


def share(count: float, total: float, repeats: float = 1) -> Estimate:
    """A proportion, with Wilson's interval."""
    count, total = count / repeats, total / repeats
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z / (total + _Z**2) * float(np.sqrt(count * (total - count) / total + _Z**2 / 4))
    return Estimate(count / total, max(centre - half, 0.0), min(centre + half, 1.0))


def mean(values: Array, repeats: float = 1) -> Estimate:
    value, half = (
        float(values.mean()),
        _Z * float(values.std(ddof=1)) * (repeats / len(values)) ** 0.5,
    )
    return Estimate(value, value - half, value + half)


def failures_on_list(score: Array, failed: Mask, size: int) -> float:
    """Failures among the riskiest `size` students. Those tied for the last places share them."""
    last = np.sort(score)[-size]
    above, tied = score > last, score == last
    return float(failed[above].sum() + (size - above.sum()) * failed[tied].mean())


def calibration_error(p: Array, failed: Mask) -> float:
    """The mean gap between predicted and observed failure, over tenths of the students."""
    tenths = np.array_split(np.argsort(p, kind="stable"), min(10, len(p)))
    return float(np.mean([abs(p[rows].mean() - failed[rows].mean()) for rows in tenths]))
