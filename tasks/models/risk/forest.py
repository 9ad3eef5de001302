"""scikit-learn's random forest, and the importance of a model's inputs."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.metrics import auroc

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

_ROWS_PER_TREE = 2000


def random_forest(
    inputs: Array, failed: Mask, seed: int, leaf: int = 1, trees: int = 50
) -> "RandomForestClassifier":
    """Each tree draws a limited number of rows, so a long history costs no more to grow."""
    # It takes a second to import, and most nights train nothing.
    from sklearn.ensemble import RandomForestClassifier

    rows = min(len(failed), _ROWS_PER_TREE)
    forest = RandomForestClassifier(
        trees, min_samples_leaf=leaf, max_samples=rows, random_state=seed
    )
    return forest.fit(inputs, failed)


def failure_votes(forest: "RandomForestClassifier", inputs: Array) -> Array:
    """The probability of failing, from a forest that may have seen only one outcome."""
    return forest.predict_proba(inputs)[:, forest.classes_].sum(axis=1)


def permutation_losses(
    predict: Callable[[Array], Array],
    inputs: Array,
    failed: Mask,
    groups: list[list[int]],
    seed: int,
) -> Array:
    """The AUROC lost when each group of columns is shuffled among the rows.

    Shuffling related columns together shows what they are worth when none can stand in for another,
    which scikit-learn's permutation_importance cannot do.
    """
    order = np.random.default_rng(seed).permutation(len(inputs))
    intact = auroc(predict(inputs), failed).value
    losses = []
    for columns in groups:
        shuffled = inputs.copy()
        shuffled[:, columns] = inputs[:, columns][order]
        losses.append(intact - auroc(predict(shuffled), failed).value)
    return np.array(losses)
