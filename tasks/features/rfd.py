"""The table rfd_features: recency, frequency and duration as the Pareto/NBD sees them."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, load_gradually
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.recipes import Recipe
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

CELL = [*SNAPSHOT, "recipe", "threshold"]
# P(alive) counts every day with a click. The grid's thresholds are all above this one.
ANY_CLICK = pl.col("threshold") == 0
_HISTORY = ["frequency", "recency", "duration"]


def rfd_features(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Each snapshot's rows for `ANY_CLICK`, and for its recipe and threshold if it has them."""
    keys = pl.concat([_empty(ctx).select(CELL), snapshots], how="diagonal_relaxed").select(CELL)
    keys = keys.with_columns(inputs=pl.concat_str(CELL[2:], separator="/", ignore_nulls=True))
    rows = ctx.ledger(results.RFD_FEATURES).cached(keys, partial(_count_all, ctx))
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
    cells, parts = [], []
    for courses in load_gradually(ctx, sorted(jobs), last, "Counting activity"):
        for course in courses:
            for cell, students in _count(course, jobs[course.course_id]):
                cells.append(cell)
                parts.append(students)
    empty = _empty(ctx)
    if not cells:
        return empty
    # One frame for all, since making a small one takes longer than counting a class.
    ids, enrolled, counts = (np.hstack(columns) for columns in zip(*parts, strict=True))
    classes = pl.DataFrame(cells, [*CELL, "day_length"], orient="row")
    rows = classes[np.repeat(np.arange(len(cells)), [len(part[0]) for part in parts])]
    return rows.with_columns(
        student_id=pl.Series(ids.tolist(), dtype=pl.String),
        enrolled=enrolled,
        **dict(zip(_HISTORY, counts, strict=True)),
    ).select(empty.columns)


def _count(
    course: Course, cells: list[tuple[date, Recipe | None, int]]
) -> Iterator[tuple[tuple[Any, ...], tuple[np.ndarray, ...]]]:
    """Each cell with its day length, and its students' ids, `enrolled` and histories."""
    for as_of, chosen_recipe, chosen_threshold in cells:
        roster, activity = course.class_on(course.day(as_of))
        ways: list[tuple[Recipe | None, int]] = [
            ("active_days", 0),
            (None if course.is_rolling else chosen_recipe, chosen_threshold),
        ]
        for recipe, threshold in ways:
            if recipe and len(roster.student):
                counts = activity.histories(recipe, threshold)
                if course.is_rolling:
                    # The silence of someone who has passed is not a dropout.
                    counts[2] = np.where(roster.failed == 0, counts[1], counts[2])
                cell = course.course_id, as_of, recipe, threshold, activity.mean_day_length
                yield cell, (roster.student_id, roster.enrolled, counts)
