"""The rule that ranks students when there is nothing to learn from."""

import numpy as np
import polars as pl

from stillhere.tasks.features.catalogue import COLUMN, FEATURES
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.warehouse.cache import SNAPSHOT

# Each of these features runs from 0 to 1, and adds its weight at the risky end.
WEIGHTS = {"missed_share": 0.4, "p_alive": 0.2, "active_days_14d": 0.2, "frequency": 0.2}


def explain(students: pl.DataFrame, inputs: Array) -> tuple[Array, Array]:
    """Each student's score, from 0 to 1, and what each feature adds to it."""
    contributions = np.zeros_like(inputs)
    for name, weight in WEIGHTS.items():
        column = COLUMN[name]
        risk = inputs[:, column] if FEATURES[column].sign > 0 else 1 - inputs[:, column]
        contributions[:, column] = weight * np.nan_to_num(risk)
    # Where no work is due, the rest fills the scale, so that such a class can reach a shared list.
    no_work = (
        students.select(pl.col("usual_work_due").max().over(SNAPSHOT) == 0).to_series().to_numpy()
    )
    contributions[no_work] /= 1 - WEIGHTS["missed_share"]
    return contributions.sum(axis=1).round(9), contributions
