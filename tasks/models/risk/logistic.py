"""A logistic regression whose weights keep their signs, with random effects for groups of rows.

scikit-learn's has neither. Sums avoid BLAS, whose last digits change with the number of threads.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from stillhere.tasks.models.arrays import Array, Index

INTERCEPT_SPREAD = 5.0


@dataclass(frozen=True)
class Grouping:
    """Each row's group, numbered from 0, and the prior standard deviation of a group's effect."""

    codes: Index
    groups: int
    spread: float


@dataclass(frozen=True)
class Logistic:
    intercept: float
    weights: Array
    effects: list[Array]
    log_odds: Array


def fit_logistic(
    inputs: Array,
    failed: Array,
    row_weights: Array,
    signs: Array,
    spread: float,
    groupings: list[Grouping],
    offset: Array | float = 0.0,
) -> Logistic:
    """The posterior mode, under normal priors centred on zero.

    A sign of 1 or -1 confines that input's weight to that side of zero, and 0 leaves it free.
    """
    everyone = Grouping(np.zeros(len(failed), np.int64), 1, INTERCEPT_SPREAD)
    levels = [everyone, *groupings]
    sizes = [inputs.shape[1], *(level.groups for level in levels)]
    precision = np.repeat([spread, *(level.spread for level in levels)], sizes) ** -2.0

    def unpack(parameters: Array) -> tuple[Array, list[Array], Array]:
        weights, *effects = np.split(parameters, np.cumsum(sizes)[:-1])
        log_odds = offset + np.einsum("ij,j->i", inputs, weights)
        for level, effect in zip(levels, effects, strict=True):
            log_odds += effect[level.codes]
        return weights, effects, log_odds

    def totals(columns: Array, values: Array) -> Array:
        by_group = (np.bincount(level.codes, values, level.groups) for level in levels)
        return np.concatenate([np.einsum("ij,i->j", columns, values), *by_group])

    # Searching in units of each parameter's rough standard error takes fewer steps.
    unit = (totals(inputs**2, row_weights / 5) + precision) ** -0.5

    def objective(scaled: Array) -> tuple[float, Array]:
        parameters = scaled * unit
        log_odds = unpack(parameters)[2]
        loss = (row_weights * (np.logaddexp(0, log_odds) - failed * log_odds)).sum()
        slope = totals(inputs, row_weights * (expit(log_odds) - failed)) + precision * parameters
        return loss + (precision * parameters**2).sum() / 2, slope * unit

    side = np.pad(signs, (0, sum(sizes[1:])))
    bounds = Bounds(np.where(side > 0, 0, -np.inf), np.where(side < 0, 0, np.inf))
    options = {"maxcor": 30, "ftol": 1e-10, "gtol": 1e-3}
    found = minimize(objective, np.zeros(len(side)), jac=True, bounds=bounds, options=options)
    weights, (intercept, *effects), log_odds = unpack(found.x * unit)
    return Logistic(float(intercept[0]), weights, effects, log_odds)
