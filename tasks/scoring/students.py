"""All that the models may know of each student in a snapshot."""

from collections.abc import Callable
from datetime import date
from functools import partial

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.measures import KEY, measure, own_columns_of
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.scoring import engagement
from stillhere.tasks.scoring.grid.choices import choice_for
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT


def with_measures(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    """Add each student's activity, work and record to their engagement scores.

    Courses with rolling starts are left out, since the features compare classmates on one day.
    """
    return _cached(ctx, students, lambda missing: students)


def engagement_scores(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """The flow's steps up to engagement, for many dates at once. Each sees only its own past."""
    snapshots = snapshots.select(SNAPSHOT).unique()
    rfd = rfd_features(ctx, choice_for(ctx, snapshots))
    priors = engagement.fit_priors(ctx, max(snapshots["as_of"], default=date.min))
    return engagement.score(ctx, cohort(ctx.db, snapshots), rfd, priors)


def student_features(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Students as the nights of these snapshots saw them, for training and for replays."""
    return _cached(ctx, snapshots, partial(engagement_scores, ctx))


def _cached(
    ctx: Context, snapshots: pl.DataFrame, students_of: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    def measured(missing: pl.DataFrame) -> pl.DataFrame:
        students = students_of(missing).remove("is_rolling")
        return students.join(measure(ctx.db, students, missing, own_columns_of(ctx.settings)), KEY)

    keys = snapshots.select(SNAPSHOT).unique()
    return ctx.ledger(results.STUDENT_FEATURES).cached(keys, measured).sort(KEY)
