"""Whole classes as the arrays that the pass-or-fail models take."""

import numpy as np
import polars as pl

from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.features.catalogue import Catalogue
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.cases import Cases, Examples
from stillhere.tasks.models.risk.level import at_level
from stillhere.tasks.scoring.groups import groups_of
from stillhere.tasks.scoring.risk.levels import Levels
from stillhere.tasks.scoring.starter import Starter

# The baselines that p_fail may lean on, by their name in `method`: a feature, and its direction.
BASELINES = {
    "active_days": ("frequency", -1),
    "clicks": ("clicks", -1),
    "missed_work": ("missed_share", 1),
    "average_mark": ("average_mark", -1),
}


def cases_of(classes: pl.DataFrame, starter: Starter, levels: Levels) -> Cases:
    """The rows must be sorted by snapshot."""
    features = Catalogue.of(classes).features
    inputs = catalogue.inputs(classes, features)
    return Cases(
        inputs,
        starter.explain(classes, features, inputs)[1],
        levels.log_odds(classes),
        groups_of(classes, "module", "season", "course_id"),
        snapshots.numbers(classes),
    )


def examples_of(classes: pl.DataFrame, starter: Starter, levels: Levels) -> Examples:
    # A student with no outcome is no example, but their classmates were ranked against them.
    everyone = Examples(
        **vars(cases_of(classes, starter, levels)),
        outcome=classes["failed"].cast(pl.Float64).to_numpy(),
        weight=classes["weight"].to_numpy(),
    )
    return everyone.take(classes["failed"].is_not_null().to_numpy())


def starter_log_odds(cases: Cases) -> Array:
    """The starter's scores, with each class moved to its level."""
    starts = np.flatnonzero(np.diff(cases.classes)) + 1
    scores, levels = np.split(cases.starter.sum(axis=1), starts), cases.level[[0, *starts]]
    return np.concatenate([at_level(*each) for each in zip(scores, levels, strict=True)])


def topics_present(cases: Cases, topic_columns: list[list[int]]) -> Mask:
    """For each case and topic, whether any of its features is known."""
    return catalogue.by_topic(np.isfinite(cases.inputs), topic_columns) > 0
