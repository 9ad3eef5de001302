"""All that the two lists go by, for each scored enrolment."""

from datetime import date

import polars as pl

from stillhere.tasks.scoring.summary import last_activity
from stillhere.tasks.warehouse import Warehouse


def with_circumstances(db: Warehouse, scores: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Add the silence, the latest mark, and what the student does in other courses."""
    anywhere = last_activity(db, as_of).rename({"last_active_date": "last_active_anywhere"})
    found = db.query("outreach/circumstances", scores=scores).with_columns(as_of=as_of)
    return found.join(anywhere, "student_id", how="left")
