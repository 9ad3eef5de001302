"""Who was enrolled in a snapshot, with the counts of their activity that are published."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from stillhere.tasks.warehouse import Warehouse


def cohort(db: Warehouse, snapshots: pl.DataFrame) -> pl.DataFrame:
    """One row per enrolled student in each snapshot, with any click making a day active."""
    return db.query("features/cohort", snapshots=snapshots.select("course_id", "as_of").unique())


def outcomes(db: Warehouse, course_ids: Iterable[str], as_of: date) -> pl.DataFrame:
    """How each student's course had ended, as far as was known on a date."""
    return db.query("features/outcomes", course_ids=list(course_ids), as_of=as_of)
