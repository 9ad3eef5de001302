"""What a replay shows, week by week and as a whole."""

import polars as pl

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.scoring.evaluation.replay import Replay
from stillhere.tasks.scoring.metrics import tables
from stillhere.tasks.scoring.metrics.comparison import compare, warnings

VERSION = "replay"


def publish(ctx: Context, replay: Replay) -> dict[str, pl.DataFrame]:
    """Measure a replay, and publish and return the rows of each table."""
    threshold = ctx.settings.risk.flag_probability
    once = _one_week_each(replay.weekly)
    by_week = [
        compare(rows, threshold).with_columns(week=rows["week"][0])
        for rows in replay.weekly.sort("week", maintain_order=True).partition_by("week")
    ]
    metrics = [compare(once, threshold), warnings(replay.weekly, threshold), *by_week]
    found = tables.of_test(ctx, replay.validation, pl.concat(metrics, how="diagonal"), once)
    tables.publish(ctx, VERSION, replay.known_on, found)
    return found


def _one_week_each(weekly: pl.DataFrame) -> pl.DataFrame:
    """Each enrolment in one week of its course, so that rows are independent, as intervals assume.

    The week is drawn from all of the course's, and a student who had left by then has no row.
    Drawing from their own weeks would crowd the early ones with those about to leave.
    """
    enrolments = weekly.select("course_id", "student_id").unique()
    draws = pl.Series(
        [seed_for(*enrolment) for enrolment in enrolments.iter_rows()], dtype=pl.Int64
    )
    drawn = weekly.join(
        enrolments.with_columns(draw=draws), ["course_id", "student_id"], maintain_order="left"
    )
    return drawn.filter(pl.col("week") == pl.col("draw") % pl.col("weeks") + 1)
