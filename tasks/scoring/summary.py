"""The whole student: one row for all their courses."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.warehouse import Warehouse


def summarise_students(ctx: Context, dates: Sequence[date]) -> None:
    """Write each date's student_summary from its student_scores."""
    found = list(ctx.read_each(lambda own, day: last_activity(own.db, day), dates))
    for as_of, last in zip(dates, found, strict=True):
        ctx.db.execute("scores/student_summary", as_of=as_of, last_activity=last)


def last_activity(db: Warehouse, as_of: date) -> pl.DataFrame:
    return db.query("scores/last_activity", as_of=as_of)
