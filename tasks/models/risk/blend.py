"""How much each way of scoring counts in p_fail, as a test on held-out students supports."""

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.cases import Examples
from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic
from stillhere.tasks.models.risk.metrics import is_clearly_better

# The columns of a model's `parts`. The baselines follow these two.
REGRESSION, FOREST, FIRST_BASELINE = 0, 1, 2

_SPREAD = 0.3
# A part that would have less than this share is dropped, so that `method` names all that count.
_LEAST_SHARE = 0.1
# Weights that add up to less would all but erase the ranking.
_LEAST_TOTAL = 0.25


def alone(part: int, parts: Array, tested: Examples) -> Array:
    """Weights that use one part, stretched by Platt's slope under a prior centred on 1."""
    only = np.eye(parts.shape[1])[part]
    return _stacked(only, only > 0, parts, tested)


def best(parts: Array, tested: Examples, admit_forest: bool) -> Array:
    """Weights for the regression, the forest, and any baseline that ranked clearly better."""
    expected = np.eye(parts.shape[1])[REGRESSION]
    for part in range(FIRST_BASELINE, parts.shape[1]):
        expected[part] = is_clearly_better(
            parts[:, part], parts[:, REGRESSION], tested.outcome > 0, tested.classes
        )
    admitted = expected > 0
    admitted[FOREST] = admit_forest
    weights = _stacked(expected, admitted, parts, tested)
    kept = weights >= _LEAST_SHARE * weights.sum()
    return _stacked(weights * kept, kept, parts, tested) if (kept != admitted).any() else weights


def _stacked(expected: Array, admitted: np.ndarray, parts: Array, tested: Examples) -> Array:
    """Each class has an intercept, which is dropped: one term's luck is not the next's."""
    expected, count = expected / expected.sum(), admitted.sum()
    prior = Prior(expected[admitted], np.full(count, _SPREAD), np.ones(count))
    classes = [Grouping.of(tested.classes, 1.0)]
    weights = np.zeros(len(expected))
    weights[admitted] = fit_logistic(
        parts[:, admitted], tested.outcome, tested.weight, prior, classes, tested.level
    ).weights
    return weights if weights.sum() >= _LEAST_TOTAL else _LEAST_TOTAL * expected
