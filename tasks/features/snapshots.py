"""Choosing snapshots. A snapshot is a course as of a date: a row of course_id and as_of."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import polars as pl

from stillhere.tasks.models.arrays import Index
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.digests import SNAPSHOT

_SEEN_AT = (0.1, 0.3, 0.5, 0.65, 0.85)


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


def numbers(rows: pl.DataFrame) -> Index:
    """The number of each row's snapshot, in rows sorted by snapshot."""
    return rows.select(pl.struct(SNAPSHOT).rle_id()).to_series().to_numpy().astype(np.int64)
