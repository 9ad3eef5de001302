"""A model's scores for students whom it has not seen, beside those of simpler methods."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.features.definition import standing
from stillhere.tasks.features.work import AVERAGE_MARK
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.forest import random_forest
from stillhere.tasks.scoring.risk.cases import starter_log_odds
from stillhere.tasks.scoring.risk.training import Training

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestRegressor

# The ACE-3 paper's frequency is the count of clicks.
PAPER_FEATURES = {
    "clicks": "Frequency (clicks)",
    "recency": "Recency",
    "p_engaged": "Probability of engagement",
}
# Courses ask for different amounts of activity, so a count is compared within its class.
_RULES = {
    "active_days": 1 - standing(col("frequency")),
    "clicks": 1 - standing(col("clicks")),
    "missed_work": col("missed_share").fill_null(0),
    "average_mark": (1 - AVERAGE_MARK).fill_null(0.5),
    "days_since_active": col("days_since_active"),
    "p_alive": 1 - col("p_alive"),
}


def paper_inputs(students: pl.DataFrame) -> Array:
    """Where no course had finished to choose a recipe on, P(alive) stands in for p_engaged."""
    filled = students.with_columns(pl.coalesce("p_engaged", "p_alive"))
    return filled.select(list(PAPER_FEATURES)).cast(pl.Float64).to_numpy().round(6)


def paper_forest(rows: pl.DataFrame, seed: int) -> "RandomForestRegressor":
    nearest = rows.filter("is_nearest")
    return random_forest(paper_inputs(nearest), nearest["failed"].to_numpy(), seed)


def side_by_side(
    students: pl.DataFrame, paper: "RandomForestRegressor | None", **models: Array | None
) -> pl.DataFrame:
    """The students with each scorer's risk, in a column named risk_ and the scorer's name."""
    models["paper_forest"] = None if paper is None else paper.predict(paper_inputs(students))
    risks = {name: pl.lit(risk, pl.Float64) for name, risk in models.items()} | _RULES
    return students.with_columns(risk.alias(f"risk_{name}") for name, risk in risks.items())


def held_out_scores(training: Training) -> Iterator[pl.DataFrame]:
    """The rows held out from each of a training's folds, with every scorer's risk."""
    version, examples = training.version, training.examples
    for fold in training.folds:
        seen = examples.weight[fold.trained_on]
        p_fail, forest = (
            expit(fold.of_held_out.log_odds(fold.of_trained_on.blend(blend.weights, seen)))
            for blend in (version.p_fail, version.p_fail_forest)
        )
        paper = paper_forest(training.rows.filter(fold.trained_on), training.seed)
        starter = expit(starter_log_odds(examples.take(fold.held_out)))
        rows = training.rows.filter(fold.held_out)
        yield side_by_side(rows, paper, p_fail=p_fail, forest=forest, starter=starter)
