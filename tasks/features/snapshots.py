"""Choosing snapshots. A snapshot is a course as of a date: a row of course_id and as_of."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import polars as pl

from stillhere.tasks.models.arrays import Index
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.digests import SNAPSHOT

_SEEN_AT = (0.1, 0.3, 0.5, 0.65, 0.85)
# What one set of dates may hold. Larger sets save little time, and need more memory.
_MOST_DATES, _MOST_STUDENTS = 15, 120_000


def running(db: Warehouse, as_of: date) -> pl.DataFrame:
    return db.query("features/running_courses", as_of=as_of)


def finished(db: Warehouse, as_of: date) -> pl.DataFrame:
    """The courses that had ended by a date, with their outcomes as they stood then."""
    return db.query("features/finished_courses", as_of=as_of)


def checkpoints(db: Warehouse, course_ids: Iterable[str]) -> pl.DataFrame:
    """The last day of each of these courses' teaching weeks, with week and weeks."""
    return db.query("features/checkpoints", course_ids=list(course_ids))


def spread_over_term(db: Warehouse, course_ids: Iterable[str]) -> pl.DataFrame:
    """A few checkpoints of each course. Models that learn from the same ones share the features."""
    chosen = (pl.col("week") == (share * pl.col("weeks")).ceil() for share in _SEEN_AT)
    return checkpoints(db, course_ids).filter(pl.any_horizontal(chosen)).select(SNAPSHOT)


def in_sets(db: Warehouse, snapshots: pl.DataFrame) -> list[pl.DataFrame]:
    """Part rows that have a course_id and an as_of into even sets of whole dates, in order."""
    if snapshots.is_empty():
        return []
    sizes = snapshots.join(db.query("features/class_sizes"), "course_id", how="left")
    share = (pl.col("students").sum() / _MOST_STUDENTS).clip(1 / _MOST_DATES, 1)
    dates = sizes.group_by("as_of").agg(share=share).sort("as_of")
    total = pl.col("share").sum()
    middle = (pl.col("share").cum_sum() - pl.col("share") / 2) / total
    dates = dates.select("as_of", number=(middle * total.round(6).ceil()).floor())
    numbered = snapshots.join(dates, "as_of").sort("as_of", "course_id")
    return numbered.partition_by("number", include_key=False)


def numbers(rows: pl.DataFrame) -> Index:
    """The number of each row's snapshot, in rows sorted by snapshot."""
    return rows.select(pl.struct(SNAPSHOT).rle_id()).to_series().to_numpy().astype(np.int64)
