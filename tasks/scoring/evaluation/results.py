"""What a replay shows, week by week and as a whole."""

import polars as pl

from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.scoring.evaluation.replay import Replay
from stillhere.tasks.scoring.metrics import tables
from stillhere.tasks.scoring.metrics.comparison import calibration, compare, warnings
from stillhere.tasks.scoring.metrics.enrolments import count
from stillhere.tasks.scoring.metrics.scorers import P_FAIL
from stillhere.tasks.scoring.risk.training import OUT_OF_TIME

VERSION = "replay"


def publish(ctx: Context, replay: Replay) -> dict[str, pl.DataFrame]:
    """Measure a replay, and publish and return the rows of each table."""
    threshold = ctx.settings.risk.flag_probability
    weeks = replay.weekly.sort("week", maintain_order=True).partition_by("week")
    overall, *found_by_week = map_in_threads(
        lambda rows: compare(rows, threshold), [replay.weekly, *weeks]
    )
    by_week = [
        figures.with_columns(week=rows["week"][0])
        for rows, figures in zip(weeks, found_by_week, strict=True)
    ]
    whole = [overall, warnings(replay.weekly, threshold)]
    metrics = pl.concat([*whole, _assumed(replay.weekly), *by_week], how="diagonal_relaxed")
    attributes = tables.attributes_of(ctx, replay.weekly)
    found = tables.of_test(OUT_OF_TIME, metrics, replay.weekly, attributes, threshold)
    # How far off an assumed pass rate was says nothing of the chances that results now give.
    if not (learnt := replay.weekly.remove("level_assumed")).is_empty():
        found["model_calibration"] = calibration(learnt)
    tables.publish(ctx, {(VERSION, replay.known_on): found})
    return found


def _assumed(weekly: pl.DataFrame) -> pl.DataFrame:
    return weekly.select(
        scorer=pl.lit(P_FAIL.name),
        metric=pl.lit("share_assumed"),
        value=pl.col("level_assumed").mean(),
        students=count(weekly)[0],
    )
