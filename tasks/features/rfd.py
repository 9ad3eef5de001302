"""The table rfd_features: recency, frequency and duration as the Pareto/NBD sees them."""

from datetime import date
from functools import partial

import numpy as np
import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, each_course
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.recipes import Recipe
from stillhere.tasks.warehouse import cache

CELL = [*cache.SNAPSHOT, "recipe", "threshold"]
# P(alive) counts every day with a click. The grid's thresholds are all above this one.
ANY_CLICK = pl.col("threshold") == 0
_HISTORY = ["frequency", "recency", "duration"]


def rfd_features(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Each snapshot's rows for `ANY_CLICK`, and for its recipe and threshold if it has them."""
    keys = pl.concat([_empty(ctx).select(CELL), snapshots], how="diagonal_relaxed").select(CELL)
    rows = cache.cached(ctx.db, "rfd_features", keys, partial(_count_all, ctx), CELL[2:])
    return rows.sort(*CELL, "student_id")


def histories(rows: pl.DataFrame) -> Array:
    """Rows of rfd_features as the models take them: x, t_x and T by student."""
    return rows.select(_HISTORY).to_numpy(order="fortran").T


def _empty(ctx: Context) -> pl.DataFrame:
    return ctx.db.connection.table("rfd_features").limit(0).pl()


def _count_all(ctx: Context, keys: pl.DataFrame) -> pl.DataFrame:
    jobs: dict[str, list[tuple[date, Recipe | None, int]]] = {}
    for course_id, as_of, recipe, threshold in keys.select(CELL).iter_rows():
        jobs.setdefault(course_id, []).append((as_of, recipe, threshold))
    last = max(keys["as_of"], default=date.min)
    found = each_course(ctx, _count, jobs, last, "Counting activity")
    return pl.concat([_empty(ctx), *(rows for rows in found if len(rows))], how="diagonal_relaxed")


def _count(course: Course, cells: list[tuple[date, Recipe | None, int]]) -> pl.DataFrame:
    found = []
    for as_of, chosen_recipe, chosen_threshold in cells:
        roster, activity = course.class_on(course.day(as_of))
        students = {"student_id": roster.student_id.tolist(), "enrolled": roster.enrolled}
        ways: list[tuple[Recipe | None, int]] = [
            ("active_days", 0),
            (None if course.is_rolling else chosen_recipe, chosen_threshold),
        ]
        for recipe, threshold in ways:
            if recipe and len(roster.student):
                counts = dict(zip(_HISTORY, activity.histories(recipe, threshold), strict=True))
                if course.is_rolling:
                    # The silence of someone who has passed is not a dropout.
                    passed = roster.failed == 0
                    counts["duration"] = np.where(passed, counts["recency"], counts["duration"])
                cell = dict(zip(CELL, (course.course_id, as_of, recipe, threshold), strict=True))
                columns = students | counts | cell | {"day_length": activity.mean_day_length}
                found.append(pl.DataFrame(columns))
    return pl.concat(found) if found else pl.DataFrame()
