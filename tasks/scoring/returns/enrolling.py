"""Who has not enrolled for next term, and usually would have by now."""

from datetime import date

import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.scoring.returns.careers import Careers
from stillhere.tasks.scoring.returns.learning import Lessons

# A student is late once this share of their peers have enrolled. If that many had by this time
# last year, the smaller share will do: it shows that the registrar has begun to send them.
_MOST, _SOME = 0.6, 0.25
_LEAST_PEERS = 20
# Of those who are retained. Nobody should be chased who may well be in their last term.
_MAY_FINISH = 0.3

HAS_ENROLLED = col("next_enrolled_on").is_not_null()


def are_late(rows: pl.DataFrame, careers: Careers, lessons: Lessons, as_of: date) -> pl.Series:
    """For the students of one term. Enrolment often opens by cohort, and is sent by programme."""
    if not rows.select(HAS_ENROLLED.any()).item():
        return rows.select(HAS_ENROLLED).to_series()
    lesson = lessons["graduating"]
    may_finish = pl.lit(expit(lesson.log_odds(rows, "record")) >= _MAY_FINISH if lesson else False)
    rows = rows.with_columns(is_due=HAS_ENROLLED | ~(col("has_award") | may_finish))
    needed = _SOME if _share_last_year(rows, careers, as_of) >= _MOST else _MOST
    due, enrolled = col("is_due").sum(), HAS_ENROLLED.sum()
    shares = [
        pl.when(due.over(peers) >= _LEAST_PEERS)
        .then((enrolled / due).over(peers))
        .otherwise(enrolled / due)
        for peers in ("cohort", "programme")
    ]
    return rows.select(
        col("is_due") & ~HAS_ENROLLED & (pl.min_horizontal(shares) >= needed)
    ).to_series()


def _share_last_year(rows: pl.DataFrame, careers: Careers, as_of: date) -> float:
    """Of those who did not graduate, the share who had enrolled this long before the next term."""
    if (year_before := rows["year_before"][0]) is None:
        return 0.0
    lead = rows["next_start"][0] - as_of
    then = careers.of_terms([year_before]).remove("has_award")
    in_time = (col("next_enrolled_on") <= col("next_start") - lead).fill_null(value=False)
    return then.select(in_time.mean()).item() or 0.0
