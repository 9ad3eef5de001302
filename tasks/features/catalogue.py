"""Every input of the pass-or-fail model. To add one, add it to a topic, or add a topic here."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from stillhere.tasks.features import activity, record, work
from stillhere.tasks.features.definition import Feature, snapped
from stillhere.tasks.models.arrays import Array, Mask

TOPICS = (
    activity.RECENT_ACTIVITY,
    activity.OVERALL_ACTIVITY,
    activity.MATERIAL,
    activity.FORUMS,
    work.MISSED_WORK,
    work.LATE_WORK,
    work.MARKS,
    record.EARLIER_STUDY,
    record.OTHER_COURSES,
    record.STUDY_LOAD,
    record.PRIOR_EDUCATION,
)
FEATURES = tuple(feature for topic in TOPICS for feature in topic.features)
COLUMN = {feature.name: column for column, feature in enumerate(FEATURES)}
TOPIC_COLUMNS = [[COLUMN[feature.name] for feature in topic.features] for topic in TOPICS]


def inputs(students: pl.DataFrame, features: Sequence[Feature] = FEATURES) -> Array:
    """One column per feature, NaN where a source lacks it. Give it whole classes."""
    columns = [snapped(feature.value, 4).alias(feature.name) for feature in features]
    return students.select(columns).to_numpy(order="c", writable=True)


def signs(features: Sequence[Feature] = FEATURES) -> Array:
    return np.array([feature.sign for feature in features], float)


def by_topic(values: Array | Mask) -> Array:
    """Add up a column per feature into a column per topic."""
    return np.column_stack([values[:, columns].sum(axis=1) for columns in TOPIC_COLUMNS])
