"""How much each way of scoring counts in p_fail, as past students' results support."""

import numpy as np
from scipy.special import softmax

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.cases import Examples
from stillhere.tasks.models.risk.logistic import Grouping, Logistic, Prior, fit_logistic

# The columns of a model's `parts`. The baselines follow these two.
REGRESSION, FOREST, FIRST_BASELINE = 0, 1, 2

_SPREAD = 0.3
# Before any result is seen, each baseline is this likely to be the best, to the regression's 1.
# Less would be slow to follow a course where a count decides, and more would gain nothing.
_BASELINE_ODDS = 0.5
# A few students are one course, whose quirks the next will not share. So the shares move only
# halfway from the regression with this many passes or failures, whichever are fewer.
_HALF_TRUSTED = 10
# How far from 1 a part's slope may lie, when it is judged alone.
_SLOPE_SPREAD = 0.5
# A part that would have less than this share is dropped, so that `method` names all that count.
_LEAST_SHARE = 0.1
# Weights that add up to less would all but erase the ranking.
_LEAST_TOTAL = 0.25


def stretched(shares: Array, parts: Array, tested: Examples) -> Array:
    """Weights in these shares, stretched by Platt's slope under a prior centred on 1."""
    prior = Prior(np.ones(1), np.full(1, _SPREAD), np.ones(1))
    [slope] = _fitted((parts @ shares)[:, None], tested, prior).weights
    return shares * max(slope, _LEAST_TOTAL)


def by_evidence(parts: Array, examples: Examples) -> Array:
    """The chance of the regression, and of each baseline, that it is the one behind the outcomes.

    This is Bayesian model averaging (Hoeting et al. 1999), with each part at its best slope.
    """
    support = np.full(parts.shape[1], -np.inf)
    prior = Prior(np.ones(1), np.full(1, _SLOPE_SPREAD), np.ones(1))
    for part in [REGRESSION, *np.flatnonzero(_are_baselines(parts))]:
        odds = 1 if part == REGRESSION else _BASELINE_ODDS
        support[part] = np.log(odds) - _fitted(parts[:, [part]], examples, prior).loss
    return softmax(support).round(6)


def best(expected: Array, parts: Array, tested: Examples, admit_forest: bool) -> Array:
    """Weights for all the parts together, starting from those that `by_evidence` expects."""
    admitted = _are_baselines(parts) | (expected > 0)
    admitted[[REGRESSION, FOREST]] = True, admit_forest
    prior = Prior(expected[admitted], np.full(admitted.sum(), _SPREAD), np.ones(admitted.sum()))
    shares = np.zeros(len(expected))
    shares[admitted] = _fitted(parts[:, admitted], tested, prior).weights
    rarer = min(tested.outcome.sum(), (1 - tested.outcome).sum())
    shares *= rarer / (rarer + _HALF_TRUSTED) / max(shares.sum(), _LEAST_TOTAL)
    shares[REGRESSION] += 1 - shares.sum()
    # A rule gives many students the same value, and says little of why.
    shares[REGRESSION] = max(shares[REGRESSION], _LEAST_SHARE)
    shares[shares < _LEAST_SHARE] = 0
    return stretched((shares / shares.sum()).round(9), parts, tested)


def _are_baselines(parts: Array) -> Mask:
    """One for which no class has data has the regression's values, and is left out."""
    has_data = (parts != parts[:, [REGRESSION]]).any(axis=0)
    return (np.arange(parts.shape[1]) >= FIRST_BASELINE) & has_data


def _fitted(parts: Array, examples: Examples, prior: Prior) -> Logistic:
    """Each class has an intercept, which is dropped: one term's luck is not the next's."""
    classes = [Grouping.of(examples.classes, 1.0)]
    return fit_logistic(parts, examples.outcome, examples.weight, prior, classes, examples.level)
