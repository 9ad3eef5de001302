"""Which features matter: by impurity, as in the ACE-3 paper, and by permutation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from stillhere.tasks.features.catalogue import Catalogue
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.forest import permutation_losses, random_forest
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.baselines import PAPER_FEATURES, paper_inputs
from stillhere.tasks.scoring.risk.training import Training

_PAPER_ATTRIBUTES = ("age", "gender", "ethnicity")
_SHUFFLED_ROWS = 1000
# Enough to put six inputs in order.
_TREES = 20


def importances(training: Training, attributes: pl.DataFrame) -> pl.DataFrame:
    """Importance by permutation needs held-out students, so an untested model has none."""
    site = Catalogue.of(training.rows)
    found = [_rows("impurity", _names(site), training.version.model.importances)]
    if training.folds:
        found += [_by_permutation(training, site), _of_paper(training, attributes)]
    return pl.concat(found)


def _names(site: Catalogue) -> list[tuple[str, str]]:
    return [(feature.name, feature.label) for feature in site.features]


def _by_permutation(training: Training, site: Catalogue) -> pl.DataFrame:
    names = _names(site)
    tested, model = training.examples.take(_tested_rows(training)), training.folds[0].model

    def log_odds(columns: Array) -> Array:
        cases = replace(tested, inputs=columns[..., 0], starter=columns[..., 1])
        return model.opinions(cases).log_odds(training.version.p_fail)

    losses = permutation_losses(
        log_odds,
        # An input and what the starter makes of it are shuffled together.
        np.dstack([tested.inputs, tested.starter]),
        tested.outcome > 0,
        [[column] for column in range(len(names))] + site.topic_columns,
        training.seed,
    )
    topics = [(topic.label.lower().replace(" ", "_"), topic.label) for topic in site.topics]
    return pl.concat(
        [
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
    forest = random_forest(inputs[used], failed[used], training.seed, trees=_TREES)
    groups_of_one = [[column] for column in range(len(names))]
    losses = permutation_losses(
        forest.predict, inputs[tested], failed[tested], groups_of_one, training.seed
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
        rows = np.flatnonzero(training.folds[0].held_out & (training.examples.outcome == outcome))
        chosen[random.permutation(rows)[: _SHUFFLED_ROWS // 2]] = True
    return chosen


def _rows(kind: str, names: Iterable[tuple[str, str]], values: Array) -> pl.DataFrame:
    rows = pl.DataFrame(list(names), ["feature", "label"], orient="row")
    return rows.with_columns(kind=pl.lit(kind), importance=values)
