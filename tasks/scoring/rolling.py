"""Ranking the students of courses with rolling starts, by their chance of having stopped.

The other models compare a student with classmates at the same point of a term, and learn from
courses that have ended. Such a course has neither.
"""

import polars as pl
from polars import col

from stillhere.tasks.features.definition import counted
from stillhere.tasks.features.measures import KEY

_SILENT = col("days_since_active")
_USUAL_GAP = col("recency") / col("frequency").clip(1)
_NOTABLE_DAYS = 7
_REASON = (
    pl.when(col("frequency") == 0, _SILENT >= _NOTABLE_DAYS)
    .then(pl.format("No activity in the {} since enrolling", counted(_SILENT, "day")))
    .when(pl.max_horizontal(_NOTABLE_DAYS, 2 * _USUAL_GAP) <= _SILENT)
    .then(
        pl.format(
            "No activity for {}, after {} in their first {}",
            counted(_SILENT, "day"),
            counted(col("frequency"), "active day"),
            counted(col("recency"), "day"),
        )
    )
)


def score(engagement: pl.DataFrame) -> pl.DataFrame:
    """The risk_score, reasons and method of those rows that are in such a course."""
    return engagement.filter("is_rolling").select(
        *KEY,
        risk_score=(1 - col("p_alive")).round(10),
        reasons=pl.concat_list(_REASON).list.drop_nulls(),
        method=pl.lit("p_alive"),
    )
