"""Choosing snapshots. A snapshot is a course as of a date: a row of course_id and as_of."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from stillhere.tasks.warehouse import Warehouse


def running(db: Warehouse, as_of: date) -> pl.DataFrame:
    return db.query("features/running_courses", as_of=as_of)


def finished(db: Warehouse, as_of: date) -> pl.DataFrame:
    """The courses that had ended by a date, with their outcomes as they stood then."""
    return db.query("features/finished_courses", as_of=as_of)


def checkpoints(db: Warehouse, course_ids: Iterable[str]) -> pl.DataFrame:
    """The last day of each of these courses' teaching weeks, with week and weeks."""
    return db.query("features/checkpoints", course_ids=list(course_ids))
