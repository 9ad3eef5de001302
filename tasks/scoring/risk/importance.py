"""Which features matter: by impurity, as in the ACE-3 paper, and by permutation."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from stillhere.tasks.features.catalogue import FEATURES, TOPIC_COLUMNS, TOPICS
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.forest import failure_votes, permutation_losses, random_forest
from stillhere.tasks.scoring.risk.baselines import PAPER_FEATURES, paper_inputs
from stillhere.tasks.scoring.risk.past import ENROLMENT
from stillhere.tasks.scoring.risk.training import Training

_PAPER_ATTRIBUTES = ("age", "gender", "ethnicity")
_SHUFFLED_ROWS = 2000
_FOREST_LEAF = 15


def importances(training: Training, attributes: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([_of_model(training), _of_paper(training, attributes)])


def _of_model(training: Training) -> pl.DataFrame:
    names = [(feature.name, feature.label) for feature in FEATURES]
    # The model's own trees split on what the trend leaves over, so their impurity would leave out
    # whatever matters most.
    nearest = training.examples.take(training.rows["is_nearest"].to_numpy())
    impurity = random_forest(
        np.nan_to_num(nearest.inputs, nan=-1), nearest.failed > 0, training.seed, _FOREST_LEAF
    )
    tested = training.examples.take(_tested_rows(training))
    forest = training.folds[0].forest
    losses = permutation_losses(
        lambda inputs: forest.log_odds(replace(tested, inputs=inputs)),
        tested.inputs,
        tested.failed > 0,
        [[column] for column in range(len(FEATURES))] + TOPIC_COLUMNS,
        training.seed,
    )
    topics = [(topic.label.lower().replace(" ", "_"), topic.label) for topic in TOPICS]
    return pl.concat(
        [
            _rows("impurity", names, impurity.feature_importances_),
            _rows("permutation", names, losses[: len(names)]),
            _rows("topic_permutation", topics, losses[len(names) :]),
        ]
    )


def _of_paper(training: Training, attributes: pl.DataFrame) -> pl.DataFrame:
    """The paper's Figure 12: engagement against such of age, gender and ethnicity as are loaded."""
    rows, names = training.rows, list(PAPER_FEATURES.items())
    columns = [paper_inputs(rows)]
    for attribute in _PAPER_ATTRIBUTES:
        groups = attributes.filter(attribute=attribute)
        if not groups.is_empty():
            joined = rows.select(ENROLMENT).join(groups, ENROLMENT, "left", maintain_order="left")
            columns.append(joined["group_name"].rank("dense").fill_null(0).to_numpy())
            names.append((attribute, attribute.capitalize()))
    inputs, failed = np.column_stack(columns), rows["failed"].to_numpy()
    used, tested = training.folds[0].trained_on, _tested_rows(training)
    forest = random_forest(inputs[used], failed[used], training.seed)
    groups_of_one = [[column] for column in range(len(names))]
    losses = permutation_losses(
        partial(failure_votes, forest), inputs[tested], failed[tested], groups_of_one, training.seed
    )
    return pl.concat(
        [
            _rows("paper_impurity", names, forest.feature_importances_),
            _rows("paper_permutation", names, losses),
        ]
    )


def _tested_rows(training: Training) -> Mask:
    """A sample of the first fold's held-out rows, with as many failures as passes if it can."""
    random = np.random.default_rng(training.seed)
    chosen = np.zeros(len(training.rows), bool)
    for outcome in (0, 1):
        rows = np.flatnonzero(training.folds[0].held_out & (training.examples.failed == outcome))
        chosen[random.permutation(rows)[: _SHUFFLED_ROWS // 2]] = True
    return chosen


def _rows(kind: str, names: Iterable[tuple[str, str]], values: Array) -> pl.DataFrame:
    rows = pl.DataFrame(list(names), ["feature", "label"], orient="row")
    return rows.with_columns(kind=pl.lit(kind), importance=values)
