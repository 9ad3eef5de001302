"""The whole student: one row for all their courses."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from stillhere.tasks.warehouse import Warehouse


def summarise_students(db: Warehouse, dates: Iterable[date]) -> None:
    """Write each date's student_summary from its student_scores."""
    for as_of in dates:
        db.execute("scores/student_summary", as_of=as_of, last_activity=last_activity(db, as_of))


def last_activity(db: Warehouse, as_of: date) -> pl.DataFrame:
    return db.query("scores/last_activity", as_of=as_of)
