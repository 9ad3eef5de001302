"""scikit-learn's random forest, and the importance of a model's inputs."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.metrics import auroc_alone

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestRegressor

_ROWS_PER_TREE = 2000


def random_forest(
    inputs: Array, failed: Mask, seed: int, leaf: int = 1, trees: int = 50
) -> "RandomForestRegressor":
    """It predicts the probability of failing.

    On an outcome of 0 or 1, squared error picks the same splits as Gini impurity, and sooner.
    Each tree draws a limited number of rows, so a long history costs no more to grow.
    """
    # It takes a second to import, and most nights train nothing.
    from sklearn.ensemble import RandomForestRegressor

    rows = min(len(failed), _ROWS_PER_TREE)
    forest = RandomForestRegressor(
        trees, min_samples_leaf=leaf, max_features="sqrt", max_samples=rows, random_state=seed
    )
    return forest.fit(np.asfortranarray(inputs, np.float32), failed)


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
    intact = auroc_alone(predict(inputs), failed)
    losses = []
    for columns in groups:
        shuffled = inputs.copy()
        shuffled[:, columns] = inputs[:, columns][order]
        losses.append(intact - auroc_alone(predict(shuffled), failed))
    return np.array(losses)
