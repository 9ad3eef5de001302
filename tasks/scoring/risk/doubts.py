"""Telling the user when p_fail is less sure than it looks."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features.catalogue import Catalogue, by_topic
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.cases import Cases
from stillhere.tasks.models.risk.drift import TopicRanges
from stillhere.tasks.scoring.risk.cases import topics_present


def report_assumed_level(ctx: Context, as_of: date) -> None:
    if pass_rate := ctx.settings.risk.pass_rate:
        message = (
            f"The level of p_fail is assumed: with no past results, it takes it that "
            f"{pass_rate:.0%} of each class passes. The ranks do not depend on this. Load a past "
            "term's results."
        )
    else:
        message = (
            "The level of p_fail is assumed, so the report shows places in the class and no "
            "chances of not passing. Load a past term's results, or set pass_rate under [risk]."
        )
    ctx.report(Finding("risk.level", "info" if pass_rate else "warning", message, as_of=as_of))


def drift(
    classes: pl.DataFrame, cases: Cases, contributions: Array, ranges: TopicRanges
) -> Iterator[Finding]:
    site = Catalogue.of(classes)
    added = by_topic(contributions, site.topic_columns)
    present = topics_present(cases, site.topic_columns)
    starts = np.flatnonzero(np.diff(cases.classes, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        course_id, as_of = classes["course_id", "as_of"].row(start)
        absent = ranges.absent(present[start:end])
        far = ranges.far(added[start:end]) & ~absent
        faults = []
        if absent.any():
            faults.append(f"it has no data on {_labels(site, absent)}")
        if far.any():
            faults.append(f"its whole class stands out on {_labels(site, far)}")
        if faults:
            message = (
                f"The p_fail of {course_id} is in doubt. Unlike the courses that the model learned "
                f"from, {' and '.join(faults)}. Check that its data are complete, and trust its "
                "ranks more than its probabilities."
            )
            yield Finding("input_drift", "warning", message, course_id=course_id, as_of=as_of)


def _labels(site: Catalogue, topics: Mask) -> str:
    return ", ".join(site.topics[k].label.lower() for k in np.flatnonzero(topics))
