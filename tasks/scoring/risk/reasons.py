"""Why a student is at risk: the topics that add most to their score, in an adviser's words."""

import numpy as np
import polars as pl
import pyarrow as pa

from stillhere.tasks.features.catalogue import Catalogue, by_topic
from stillhere.tasks.features.definition import standing
from stillhere.tasks.models.arrays import Array

MOST_REASONS = 3
_LEAST_LOG_ODDS = 0.05
# A student is at risk from the higher score, or from the lower if in their class's riskiest third.
_HIGH_SCORE, _RAISED_SCORE = 0.5, 0.2
_SCORE = pl.col("p_fail")
_AT_RISK = (_SCORE >= _HIGH_SCORE) | ((_SCORE >= _RAISED_SCORE) & (standing(_SCORE) >= 2 / 3))


def reasons(students: pl.DataFrame, contributions: Array) -> pl.Series:
    """A list for each student of whole classes, which have a p_fail.

    A topic is named only if it raises their log-odds, and has something true to say of them.
    """
    site = Catalogue.of(students)
    added = by_topic(contributions, site.topic_columns)
    labels = [topic.label for topic in site.topics]
    for place, topic in enumerate(site.topics):
        if topic.part_of:
            added[:, place] += added[:, labels.index(topic.part_of.label)].clip(min=0)
    said = students.select(
        pl.when(_AT_RISK & pl.Series(added[:, place] >= _LEAST_LOG_ODDS))
        .then(topic.reason)
        .alias(str(place))
        for place, topic in enumerate(site.topics)
    )
    order = pl.Series(np.argsort(-added, axis=1, kind="stable")).arr.to_list()
    ranked = said.select(reasons=pl.concat_list(pl.all()).list.gather(order)).to_series()
    return ranked.list.drop_nulls().list.head(MOST_REASONS)


def topics(students: pl.DataFrame, contributions: Array) -> dict[str, pl.Series]:
    """Each student's topics that count, with what each adds to their log-odds, highest first."""
    site = Catalogue.of(students)
    effects = by_topic(contributions, site.topic_columns).round(2)
    order = np.argsort(-effects, axis=1, kind="stable")
    ordered = np.take_along_axis(effects, order, axis=1)
    counts = ordered != 0
    ends = pa.array(np.concatenate([[0], counts.sum(axis=1).cumsum()]))
    labels = pa.array([topic.label for topic in site.topics]).take(order[counts])
    return {
        name: pl.Series(pa.LargeListArray.from_arrays(ends, values))
        for name, values in (("topics", labels), ("topic_effects", pa.array(ordered[counts])))
    }
