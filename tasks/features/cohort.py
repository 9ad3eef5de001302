"""Who was enrolled in a snapshot, with their recency, frequency and duration (RFD)."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from stillhere.tasks.warehouse import Warehouse


def rfd(db: Warehouse, cells: pl.DataFrame) -> pl.DataFrame:
    """One row per enrolled student in each cell of course_id, as_of and threshold."""
    wanted = cells.select("course_id", "as_of", pl.col("threshold").cast(pl.Int32)).unique()
    return db.query("features/rfd_features", cells=wanted)


def cohort(db: Warehouse, snapshots: pl.DataFrame) -> pl.DataFrame:
    """One row per enrolled student in each snapshot, with any click making a day active."""
    return rfd(db, snapshots.with_columns(threshold=0)).drop("threshold")


def outcomes(db: Warehouse, course_ids: Iterable[str], as_of: date) -> pl.DataFrame:
    """How each student's course had ended, as far as was known on a date."""
    return db.query("features/outcomes", course_ids=list(course_ids), as_of=as_of)
