"""How well a score foresaw failure. A higher score means more risk, and intervals are of 95%."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from stillhere.tasks.models.arrays import Array, Mask

_Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


def auroc(score: Array, failed: Mask) -> Estimate:
    """The chance that a student who failed outranks one who passed, with DeLong's interval.

    It needs one student of each kind, and the interval needs two.
    """
    ranks = rankdata(score)
    fails, passes = int(failed.sum()), int((~failed).sum())
    outranked = (ranks[failed] - rankdata(score[failed])) / passes
    outranking = (ranks[~failed] - rankdata(score[~failed])) / fails
    value = float(outranked.mean())
    if min(fails, passes) < 2:
        return Estimate(value)
    error = float(np.sqrt(outranked.var(ddof=1) / fails + outranking.var(ddof=1) / passes))
    return Estimate(value, max(value - _Z * error, 0.0), min(value + _Z * error, 1.0))


def share(count: float, total: float) -> Estimate:
    """A proportion, with Wilson's interval."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z / (total + _Z**2) * float(np.sqrt(count * (total - count) / total + _Z**2 / 4))
    return Estimate(count / total, max(centre - half, 0.0), min(centre + half, 1.0))


def mean(values: Array) -> Estimate:
    value, half = float(values.mean()), _Z * float(values.std(ddof=1)) / len(values) ** 0.5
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
