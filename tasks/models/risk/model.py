"""The pass-or-fail model of one site: a regression, a random forest and simple baselines.

Each is a part of the log-odds, and a blend gives each part its weight.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.risk.blend import FIRST_BASELINE, FOREST, REGRESSION
from stillhere.tasks.models.risk.cases import Cases, Examples
from stillhere.tasks.models.risk.forest import random_forest
from stillhere.tasks.models.risk.level import shift_to
from stillhere.tasks.models.risk.regression import Regression
from stillhere.tasks.models.risk.trees import Trees

# The log-odds that one standard deviation of a baseline is typically worth.
_BASELINE_WORTH = 0.7
# Even a unanimous forest is not certain.
_DOUBT = 0.01
# The forest learns from inputs in steps of a third of a standard deviation. Sorting them is then
# twice as quick, and finer steps rank no better.
_STEPS = 3


class Design(NamedTuple):
    """What a model is told of its inputs, and how its forest is grown."""

    signs: Array
    is_new: Mask
    group_spreads: tuple[float, ...]
    # The inputs that are also baselines, and whether more of each raises the risk (1) or not (-1).
    baselines: Index
    baseline_signs: Array
    trees: int
    leaf: int
    seed: int


@dataclass(frozen=True)
class Blend:
    """A weight for each part, and what then keeps the expected number of failures as it was."""

    weights: Array
    shift: float


class Opinions(NamedTuple):
    """What a model makes of some cases, before its parts are blended."""

    base: Array
    # By case and part.
    parts: Array
    regression_contributions: Array
    forest_contributions: Array
    baselines: Index
    # By case and baseline: whether the whole class has one value, and so the regression stands in.
    idle: Mask

    def log_odds(self, blend: Blend) -> Array:
        return self.base + (self.parts * blend.weights).sum(axis=1) + blend.shift

    def contributions(self, blend: Blend) -> Array:
        """What each input adds to each case's log-odds. The forest's share is approximate."""
        own = blend.weights[REGRESSION] + self.idle @ blend.weights[FIRST_BASELINE:]
        added = own[:, None] * self.regression_contributions
        added += blend.weights[FOREST] * self.forest_contributions
        added[:, self.baselines] += (self.parts * blend.weights)[:, FIRST_BASELINE:] * ~self.idle
        return added

    def blend(self, weights: Array, row_weights: Array) -> Blend:
        """With these weights, expect as many failures among these cases as the regression does."""
        share = np.average(expit(self.base + self.parts[:, REGRESSION]), weights=row_weights)
        return Blend(weights, shift_to(self.log_odds(Blend(weights, 0)), share, row_weights))


@dataclass(frozen=True)
class RiskModel:
    regression: Regression
    trees: Trees
    # Each input's share of the fall in Gini impurity.
    importances: Array
    baselines: Index
    baseline_signs: Array

    @classmethod
    def fit(cls, examples: Examples, design: Design) -> Self:
        regression = Regression.fit(examples, design.signs, design.is_new, design.group_spreads)
        # Leaves of the usual size would leave a small course's trees unsplit.
        leaf = min(design.leaf, max(round(examples.weight.sum() / 15), 2))
        inputs = np.round(_STEPS * regression.scale.standardised(examples.inputs)) / _STEPS
        forest = random_forest(inputs, examples.outcome > 0, design.seed, leaf, design.trees)
        trees, importances = Trees.of(forest), forest.feature_importances_
        return cls(regression, trees, importances, design.baselines, design.baseline_signs)

    def opinions(self, cases: Cases) -> Opinions:
        inputs = self.regression.scale.standardised(cases.inputs)
        by_regression = self.regression.contributions(cases, inputs)
        by_trees = self.trees.contributions(inputs)
        usual, votes = (
            _DOUBT + (1 - 2 * _DOUBT) * (self.trees.baseline + added)
            for added in (0, by_trees.sum(axis=1))
        )
        counts = inputs[:, self.baselines] * self.baseline_signs
        own, idle = by_regression.sum(axis=1), _alike_in_class(counts, cases.classes)
        rules = np.where(idle, own[:, None], _BASELINE_WORTH * counts)
        parts = [own, logit(votes) - logit(usual), rules]
        return Opinions(
            self.regression.base(cases),
            np.column_stack(parts),
            by_regression,
            by_trees / (usual * (1 - usual)),
            self.baselines,
            idle,
        )


def _alike_in_class(table: Array, classes: Index) -> Mask:
    """For each row and column, whether all of the row's class have one value there."""
    example = np.empty((classes.max() + 1, table.shape[1]))
    example[classes] = table
    differing = [np.bincount(classes, column) for column in (table != example[classes]).T]
    return (np.column_stack(differing) == 0)[classes]
