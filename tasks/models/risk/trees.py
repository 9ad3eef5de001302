"""A random forest held as plain arrays, which can be stored without running anyone's code."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from stillhere.tasks.models.arrays import Array, Index
from stillhere.tasks.models.compiled import compiled

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestRegressor

LEAF = -1
# This many rows and one tree fit in the processor's cache together.
_BLOCK = 256


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end. A row goes left if its input is at most the threshold.

    A node's `value` is the share of its training rows that failed.
    """

    roots: Index
    left: Index
    right: Index
    feature: Index
    threshold: Array
    value: Array

    @classmethod
    def of(cls, forest: "RandomForestRegressor") -> Self:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        shift, is_leaf = np.repeat(roots, sizes), left == LEAF
        left, right = (np.where(is_leaf, LEAF, child + shift) for child in (left, right))
        return cls(roots, left, right, np.where(is_leaf, 0, feature), threshold, value.ravel())

    def check(self, features: int) -> None:
        """Raise ValueError unless every walk stays inside the arrays and ends at a leaf."""
        nodes = len(self.value)
        columns = (self.left, self.right, self.feature, self.threshold, self.value)
        if any(column.shape != (nodes,) for column in columns) or not len(self.roots):
            raise ValueError("the trees' arrays differ in length")
        parents = np.flatnonzero(self.left != LEAF)
        if not (
            all(((parents < to[parents]) & (to[parents] < nodes)).all() for to in columns[:2])
            and ((self.roots >= 0) & (self.roots < nodes)).all()
            and ((self.feature >= 0) & (self.feature < features)).all()
        ):
            raise ValueError("a node points outside its tree")

    @property
    def baseline(self) -> float:
        """The prediction before any input is seen."""
        return float(self.value[self.roots].mean())

    def contributions(self, inputs: Array) -> Array:
        """What each input adds to each row's prediction. With the baseline they sum to it.

        Each split's change in the node's mean is credited to the input that it split on.
        """
        # scikit-learn compares in single precision.
        rows = np.ascontiguousarray(inputs, np.float32)
        children = np.column_stack([self.left, self.right]).astype(np.int32)
        return _walk(rows, self.roots, children, self.feature, self.threshold, self.value)


@compiled
def _walk(
    rows: NDArray[np.float32],
    roots: Index,
    children: NDArray[np.int32],
    feature: Index,
    threshold: Array,
    value: Array,
) -> Array:
    # Unsigned indices spare numba a test for negative ones at each step.
    credit, index, share = np.zeros(rows.shape), np.uint32, 1 / len(roots)
    walking, at = np.empty((2, _BLOCK), np.uint32)
    for first in range(0, len(rows), _BLOCK):
        for root in roots:
            count = 0 if children[root, 0] == LEAF else min(_BLOCK, len(rows) - first)
            for k in range(count):
                walking[k], at[k] = first + k, root
            # A block's rows go down a level together, with no branch for the processor to guess.
            while count:
                still = 0
                for k in range(count):
                    row, node = walking[k], at[k]
                    column = index(feature[node])
                    child = index(children[node, index(rows[row, column] > threshold[node])])
                    credit[row, column] += (value[child] - value[node]) * share
                    walking[index(still)], at[index(still)] = row, child
                    still += children[child, 0] != LEAF
                count = still
    return credit
