"""A logistic regression with a prior on each weight, and random effects for groups of rows.

scikit-learn's has no prior mean, no limit on a weight's sign and no random effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import nnls
from scipy.special import expit

from stillhere.tasks.models.arrays import Array, Index

_MOST_STEPS, _SETTLED = 100, 1e-7
# The last digits of a matrix product change with the processor and the number of threads.
_DECIMALS = 9


class Prior(NamedTuple):
    """A normal distribution for each weight. A sign of 1 or -1 confines it to that side of zero."""

    mean: Array
    spread: Array
    sign: Array


@dataclass(frozen=True)
class Grouping:
    """Each row's group, and the prior standard deviation of a group's effect."""

    names: np.ndarray
    codes: Index
    spread: float

    @classmethod
    def of(cls, groups: np.ndarray, spread: float) -> Self:
        return cls(*np.unique(groups, return_inverse=True), spread)


class Logistic(NamedTuple):
    """`effects` has each group's by its name, which should be in one grouping only."""

    weights: Array
    effects: dict[str, float]


def fit_logistic(
    inputs: Array,
    outcome: Array,
    row_weights: Array,
    prior: Prior,
    groupings: Sequence[Grouping],
    offset: Array | float = 0.0,
) -> Logistic:
    """The posterior mode, by Newton's method. An intercept is a grouping with one group.

    `outcome` is 0 or 1, or the share of ones in a row that stands for several.
    """
    rows, count = inputs.shape
    members = sparse.hstack(
        [
            sparse.csr_array(
                (np.ones(rows), (np.arange(rows), each.codes)), (rows, len(each.names))
            )
            for each in groupings
        ],
        format="csr",
    )
    sizes = [len(each.names) for each in groupings]
    mean, sign = (np.pad(values, (0, sum(sizes))) for values in (prior.mean, prior.sign))
    precision = np.append(prior.spread, np.repeat([each.spread for each in groupings], sizes)) ** -2

    def log_odds(at: Array) -> Array:
        return offset + inputs @ at[:count] + members @ at[count:]

    def loss(at: Array) -> float:
        z = log_odds(at)
        return row_weights @ (np.logaddexp(0, z) - outcome * z) + precision @ (at - mean) ** 2 / 2

    point = mean.astype(float)
    for _ in range(_MOST_STEPS):
        p = expit(log_odds(point))
        error, variance = row_weights * (p - outcome), row_weights * p * (1 - p)
        slope = np.append(error @ inputs, error @ members) + precision * (point - mean)
        weighted = inputs * variance[:, None]
        across = members.T @ weighted
        among = (members.T @ (members * variance[:, None])).toarray()
        hessian = np.block([[inputs.T @ weighted, across.T], [across, among]]) + np.diag(precision)
        step = _lowest_point(hessian, hessian @ point - slope, sign) - point
        ceiling = loss(point) * (1 + 1e-12)
        while loss(point + step) > ceiling:
            step /= 2
        point += step
        if np.abs(step).max() < _SETTLED:
            break
    weights, effects = np.split(point.round(_DECIMALS), [count])
    names = [name for each in groupings for name in each.names.tolist()]
    return Logistic(weights, dict(zip(names, effects.tolist(), strict=True)))


def _lowest_point(hessian: Array, target: Array, sign: Array) -> Array:
    """The x of the given signs that minimises x·Hx / 2 - target·x."""
    # With the signed ones last, the triangular factor's corner is a problem in them alone.
    order, free = np.argsort(sign != 0, kind="stable"), np.count_nonzero(sign == 0)
    root = linalg.cholesky(hessian[np.ix_(order, order)])
    wanted = linalg.solve_triangular(root, target[order], trans="T")
    if free < len(sign):
        corner = root[free:, free:] * sign[order[free:]]
        wanted[free:] = corner @ nnls(corner, wanted[free:])[0]
    return linalg.solve_triangular(root, wanted)[np.argsort(order)]
