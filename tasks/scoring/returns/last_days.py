"""The last day's p_fail in courses that wait for their results, whether or not it was published."""

from dataclasses import replace
from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.core import freshness
from stillhere.tasks.scoring import risk
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse import results

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
        "student_id": pl.String(),
        "p_fail": pl.Float64(),
        "level_assumed": pl.Boolean(),
    }
)


def chances(ctx: Context, as_of: date, since: date) -> pl.DataFrame:
    # What there is to say of those days was said by their own runs.
    quiet = replace(ctx, findings=[])

    def score(snapshots: pl.DataFrame) -> pl.DataFrame:
        dated = snapshots.group_by("as_of").agg("course_id").sort("as_of").rows()
        held = [c for day, courses in dated for c in freshness.held_courses(quiet, day, courses)]
        wanted = snapshots.remove(pl.col("course_id").is_in(held))
        if wanted.is_empty():
            return pl.DataFrame(schema=_SCHEMA)
        return risk.score(quiet, student_features(quiet, wanted)).select(_SCHEMA.names())

    waiting = ctx.db.query("returns/waiting_courses", as_of=as_of, since=since)
    return ctx.ledger(results.LAST_CHANCES).cached(waiting, score)
