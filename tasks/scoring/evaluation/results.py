"""What a replay shows, week by week and as a whole."""

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.evaluation.replay import Replay
from stillhere.tasks.scoring.metrics import tables
from stillhere.tasks.scoring.metrics.comparison import compare, warnings
from stillhere.tasks.scoring.risk.training import OUT_OF_TIME

VERSION = "replay"


def publish(ctx: Context, replay: Replay) -> dict[str, pl.DataFrame]:
    """Measure a replay, and publish and return the rows of each table."""
    threshold = ctx.settings.risk.flag_probability
    by_week = [
        compare(rows, threshold).with_columns(week=rows["week"][0])
        for rows in replay.weekly.sort("week", maintain_order=True).partition_by("week")
    ]
    metrics = [compare(replay.weekly, threshold), warnings(replay.weekly, threshold), *by_week]
    found = tables.of_test(ctx, OUT_OF_TIME, pl.concat(metrics, how="diagonal"), replay.weekly)
    tables.publish(ctx, VERSION, replay.known_on, found)
    return found
