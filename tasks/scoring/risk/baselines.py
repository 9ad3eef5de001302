"""The forest's scores for students whom it has not seen, beside those of simpler methods."""

import polars as pl
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.forest import failure_votes, random_forest
from stillhere.tasks.scoring.risk import cold_start
from stillhere.tasks.scoring.risk.training import Training

# The ACE-3 paper's frequency is the count of clicks.
PAPER_FEATURES = {
    "clicks": "Frequency (clicks)",
    "recency": "Recency",
    "p_engaged": "Probability of engagement",
}


def paper_inputs(students: pl.DataFrame) -> Array:
    """Where no course had finished to choose a recipe on, P(alive) stands in for p_engaged."""
    filled = students.with_columns(pl.coalesce("p_engaged", "p_alive"))
    return filled.select(list(PAPER_FEATURES)).cast(pl.Float64).to_numpy()


def paper_forest(rows: pl.DataFrame, seed: int) -> RandomForestClassifier:
    return random_forest(paper_inputs(rows), rows["failed"].to_numpy(), seed)


def side_by_side(
    students: pl.DataFrame,
    inputs: Array,
    p_fail: pl.Series,
    paper: RandomForestClassifier | None,
) -> pl.DataFrame:
    """The students with a column for each scorer. `days_since_active` and `p_alive` are theirs."""
    return students.with_columns(
        forest=p_fail,
        cold_start=cold_start.explain(students, inputs)[0],
        paper_forest=pl.lit(
            None if paper is None else failure_votes(paper, paper_inputs(students)), pl.Float64
        ),
    )


def held_out_scores(training: Training) -> pl.DataFrame:
    """The rows held out from each of a training's folds, with every scorer's score."""
    return pl.concat(
        side_by_side(
            training.rows.filter(fold.held_out),
            training.examples.inputs[fold.held_out],
            pl.Series(expit(fold.log_odds)),
            paper_forest(training.rows.filter(fold.trained_on), training.seed),
        )
        for fold in training.folds
    )
