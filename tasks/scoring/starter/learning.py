"""Learning a starter from finished courses. `python -m benchmarks.starter` rebuilds the shipped."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.features import activity, catalogue, snapshots, work
from stillhere.tasks.features.definition import Feature, Topic
from stillhere.tasks.models.arrays import Mask
from stillhere.tasks.models.risk.cases import Scale
from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic
from stillhere.tasks.scoring.starter.weights import (
    INTERCEPT,
    PERCENTAGES,
    TIER,
    TIERS,
    WEIGHT_COLUMNS,
    Starter,
)
from stillhere.tasks.warehouse.digests import SNAPSHOT

_ACTIVITY = activity.RECENT_ACTIVITY, activity.OVERALL_ACTIVITY, activity.MATERIAL, activity.FORUMS
# The topics that each tier lacks.
_LACKING = ((work.MISSED_WORK, work.LATE_WORK, work.MARKS), (work.MARKS,), ())
# These mean something else at each university, so they start with no weight.
_LOCAL = ("p_engaged", "active_share", "active_share_14d", "credits", "other_courses")
# Plain counts carry over to other universities best. So every measure of activity may only lower
# the risk, a tight prior spreads the weight over them, and the two counts have a head start.
_ACTIVITY_SPREAD, _SPREAD = 0.02, 0.06
_HEAD_START = {"frequency": -0.08, "clicks": -0.08}
# A feature that fewer of the students have is left for each site to learn.
_LEAST_KNOWN = 0.25
_WEEKS_PER_COURSE = 2


def learn(classes: pl.DataFrame, features: Sequence[Feature], outcome: str) -> Starter:
    """From whole classes in many weeks, sorted by snapshot. `outcome` is null where unknown."""
    inputs = catalogue.inputs(classes, features)
    scale = Scale.of(inputs)
    standardised, numbers = scale.standardised(inputs), snapshots.numbers(classes)
    outcomes = classes[outcome].cast(pl.Float64).to_numpy()
    names = np.array([feature.name for feature in features])
    known = np.isfinite(scale.spread) & (np.isfinite(inputs).mean(axis=0) >= _LEAST_KNOWN)
    is_activity = _among(names, _ACTIVITY)
    prior = Prior(
        np.array([_HEAD_START.get(name, 0) for name in names]),
        np.where(is_activity, _ACTIVITY_SPREAD, _SPREAD),
        np.array([feature.sign for feature in features]),
    )
    prior.sign[is_activity & (prior.sign == 0)] = -1
    facts = classes.select(*SNAPSHOT, "progress", TIER, known=col(outcome).is_not_null())
    sets = np.zeros((len(WEIGHT_COLUMNS), 1 + len(names)))
    for weights, (tier, percentage) in zip(
        sets, product(range(len(TIERS)), PERCENTAGES), strict=True
    ):
        rows = _nearest(facts, tier, percentage / 100)
        used = known & ~np.isin(names, _LOCAL) & ~_among(names, _LACKING[tier])
        found = fit_logistic(
            standardised[rows][:, used],
            outcomes[rows],
            np.full(rows.sum(), 1 / _WEEKS_PER_COURSE),
            Prior(*(values[used] for values in prior)),
            [Grouping.of(np.full(rows.sum(), INTERCEPT), 5.0), Grouping.of(numbers[rows], 0.5)],
        )
        weights[np.append(True, used)] = found.effects[INTERCEPT], *found.weights
    table = pl.DataFrame(
        {
            "feature": [INTERCEPT, *names],
            "centre": np.append(0, scale.centre),
            "spread": np.append(1, scale.spread),
            **dict(zip(WEIGHT_COLUMNS, sets, strict=True)),
        }
    )
    rounded = col(pl.Float64).round(3).replace(-0.0, 0.0)
    return Starter(table.filter(np.append(True, known)).with_columns(rounded))


def _among(names: np.ndarray, topics: Sequence[Topic]) -> Mask:
    return np.isin(names, [feature.name for topic in topics for feature in topic.features])


def _nearest(facts: pl.DataFrame, tier: int, progress: float) -> Mask:
    """The rows of each course's weeks that are nearest to `progress` and have the tier's data."""
    usable = col("known") & (col("tier") >= tier)
    turn = pl.when(usable).then((col("progress") - progress).abs()).rank("dense").over("course_id")
    return facts.select((turn <= _WEEKS_PER_COURSE).fill_null(False)).to_series().to_numpy()
