"""A random forest held as plain arrays, which can be stored without running anyone's code."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from stillhere.tasks.models.arrays import Array, Index
from stillhere.tasks.models.compiled import compiled

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

LEAF = -1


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
    def of(cls, forest: "RandomForestClassifier") -> Self:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, shares = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        # A forest that met only passes has no column for failing.
        value = shares[:, 0, forest.classes_].sum(axis=1)
        shift, is_leaf = np.repeat(roots, sizes), left == LEAF
        left, right = (np.where(is_leaf, LEAF, child + shift) for child in (left, right))
        return cls(roots, left, right, np.where(is_leaf, 0, feature), threshold, value)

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
        return _walk(
            rows, self.roots, self.left, self.right, self.feature, self.threshold, self.value
        )


@compiled
def _walk(
    rows: NDArray[np.float32],
    roots: Index,
    left: Index,
    right: Index,
    feature: Index,
    threshold: Array,
    value: Array,
) -> Array:
    credit = np.zeros(rows.shape)
    # A block of rows and one tree fit in the processor's cache together.
    for first in range(0, len(rows), 512):
        for root in roots:
            for row in range(first, min(first + 512, len(rows))):
                node = root
                while left[node] != LEAF:
                    column = feature[node]
                    child = left[node] if rows[row, column] <= threshold[node] else right[node]
                    credit[row, column] += (value[child] - value[node]) / len(roots)
                    node = child
    return credit
