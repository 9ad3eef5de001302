"""All that the models may know of each student in a snapshot."""

from functools import partial

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.measures import KEY, measure
from stillhere.tasks.scoring import engagement
from stillhere.tasks.warehouse import cache


def student_features(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """The engagement scores of each scored student, with their activity, work and record."""
    students = engagement.score(ctx, snapshots)
    # A student's other courses are among the features, so any course's facts may change them.
    keys = cache.world_keys(ctx.db, snapshots)
    measures = cache.cached(ctx.db, "student_features", keys, partial(measure, ctx.db, students))
    return students.join(measures, KEY).sort(KEY)
