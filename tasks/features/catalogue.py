"""Every input of the pass-or-fail model. To add one, add it to a topic, or add a topic here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
import polars as pl

from stillhere.tasks.features import activity, record, signals, values, work
from stillhere.tasks.features.definition import Feature, Topic, snapped
from stillhere.tasks.models.arrays import Array, Mask

# The topics of every site. They come first in each catalogue.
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


@dataclass(frozen=True)
class Catalogue:
    """One site's topics."""

    topics: tuple[Topic, ...]

    @classmethod
    def of(cls, students: pl.DataFrame) -> Self:
        """The usual topics, and one for each column that the site's settings add to the rows."""
        own = [
            kind.topic(column.removeprefix(kind.PREFIX))
            for kind in (signals, values)
            for column in students.columns
            if column.startswith(kind.PREFIX)
        ]
        return cls((*TOPICS, *own))

    @property
    def features(self) -> list[Feature]:
        return [feature for topic in self.topics for feature in topic.features]

    @property
    def topic_columns(self) -> list[list[int]]:
        ends = accumulate((len(topic.features) for topic in self.topics), initial=0)
        return [list(range(*span)) for span in pairwise(ends)]


def by_topic(table: Array | Mask, topic_columns: list[list[int]]) -> Array:
    """Add up a column per feature into a column per topic."""
    return np.column_stack([table[:, columns].sum(axis=1) for columns in topic_columns])


def inputs(students: pl.DataFrame, features: Sequence[Feature] = FEATURES) -> Array:
    """One column per feature, NaN where a source lacks it. Give it whole classes."""
    columns = [snapped(feature.value, 4).alias(feature.name) for feature in features]
    return students.lazy().select(columns).collect().to_numpy(order="c", writable=True)


def signs(features: Sequence[Feature]) -> Array:
    return np.array([feature.sign for feature in features], float)
