"""Every input of the pass-or-fail model. To add one, add it to a topic, or add a topic here."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stillhere.tasks.features import activity, record, work
from stillhere.tasks.features.definition import Feature, Topic

# It is the same for the whole class, so it is never a reason to contact one student.
COURSE = Topic(
    "The course",
    (
        Feature("progress", "Share of the course that has run", pl.col("progress"), 0),
        Feature("module_failure", "The module's past failure rate", pl.col("module_failure"), 1),
    ),
    pl.lit(None, pl.String),
)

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
    COURSE,
)
FEATURES = tuple(feature for topic in TOPICS for feature in topic.features)
COLUMN = {feature.name: column for column, feature in enumerate(FEATURES)}
TOPIC_COLUMNS = [[COLUMN[feature.name] for feature in topic.features] for topic in TOPICS]


def inputs(students: pl.DataFrame) -> NDArray[np.float64]:
    """One column per feature, NaN where a source lacks it. Give it whole classes."""
    columns = [feature.value.cast(pl.Float64).round(6).alias(feature.name) for feature in FEATURES]
    return students.select(columns).to_numpy(order="c", writable=True)
