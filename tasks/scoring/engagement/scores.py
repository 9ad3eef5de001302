"""Each student's P(alive), expected activity and probability of engagement."""

from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.courses import Course, each_course
from stillhere.tasks.models.engagement.classes import fit_classes
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR, ParetoNBD
from stillhere.tasks.models.engagement.recipes import Recipe
from stillhere.tasks.scoring.engagement.lending import Lenders, lenders
from stillhere.tasks.scoring.grid.choices import choice_for
from stillhere.tasks.warehouse import cache

KEY = [*cache.SNAPSHOT, "student_id"]
_DAYS_AHEAD = 14
_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
        "student_id": pl.String(),
        "p_alive": pl.Float64(),
        "expected_active_days_14d": pl.Float64(),
        "p_engaged": pl.Float64(),
    }
)


class _Night(NamedTuple):
    """A snapshot of a course, with the grid's choice on that date if there was one."""

    as_of: date
    module: str
    recipe: Recipe | None
    threshold: int


def score(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """The cohort's scored rows, with p_alive, expected_active_days_14d and p_engaged.

    Each snapshot has the prior and the grid's choice that its own date would have had. A course
    that cannot be fitted is reported and left out.
    """
    keys = cache.world_keys(ctx.db, snapshots)
    rows = cache.cached(ctx.db, "engagement", keys, partial(_score_all, ctx))
    unfitted = rows.filter(pl.col("p_alive").is_null()).group_by(cache.SNAPSHOT).len()
    for course_id, as_of, students in unfitted.sort(cache.SNAPSHOT).iter_rows():
        message = "The engagement model could not be fitted, so this course has no scores."
        ctx.report(Finding("engagement_fit", "warning", message, None, course_id, students, as_of))
    return rows.join(unfitted, cache.SNAPSHOT, how="anti").sort(KEY)


def _score_all(ctx: Context, keys: pl.DataFrame) -> pl.DataFrame:
    students = cohort(ctx.db, keys.select(cache.SNAPSHOT)).filter(status="scored")
    found = [pl.DataFrame(schema=_SCHEMA)]
    if not students.is_empty():
        nights = choice_for(ctx, students.select(cache.SNAPSHOT).unique().sort(cache.SNAPSHOT))
        jobs: dict[str, list[_Night]] = {}
        for course_id, *night in nights.select("course_id", *_Night._fields).iter_rows():
            jobs.setdefault(course_id, []).append(_Night(*night))
        last = max(nights["as_of"])
        work = partial(_score_course, lenders(ctx, last))
        found += each_course(ctx, work, jobs, last, "Fitting engagement")
    return students.join(pl.concat(found).fill_nan(None), KEY, how="left")


def _score_course(lent: Lenders, course: Course, nights: list[_Night]) -> pl.DataFrame:
    """Fit all of a course's snapshots in one pass. Those who have withdrawn have rows too."""
    days = [course.day(night.as_of) for night in nights]
    rosters, classes, priors, chosen, forecasts = [], [], [], [], []
    for night, day in zip(nights, days, strict=True):
        roster, activity = course.class_on(day)
        rosters.append(roster.student_id)
        classes.append(activity.histories("active_days"))
        priors.append(lent.prior(night.module, night.as_of, classes[-1]))
        if night.recipe:
            chosen.append(activity.histories(night.recipe, night.threshold))
        forecasts.append((course.planned_days_after(day, _DAYS_AHEAD), activity.mean_day_length))
    sizes = [len(roster) for roster in rosters]
    ahead, day_length = np.repeat(forecasts, sizes, axis=0).T
    try:
        fits = fit_classes(classes + chosen, priors + [WEAK_PRIOR] * len(chosen))
        model = ParetoNBD(*np.repeat(fits.parameters[: len(nights)], sizes, axis=0).T)
    except (ArithmeticError, ValueError):
        return pl.DataFrame(schema=_SCHEMA)
    expected = model.expected_count(ahead * day_length, *np.hstack(classes))
    p_alive, at_choice = np.split(fits.p_alive(), [sum(sizes)])
    p_engaged = np.full(sum(sizes), np.nan)
    p_engaged[np.repeat([night.recipe is not None for night in nights], sizes)] = at_choice
    columns = [
        [course.course_id] * sum(sizes),
        np.repeat(np.array([night.as_of for night in nights], "datetime64[D]"), sizes),
        np.concatenate(rosters).tolist(),
        p_alive,
        np.minimum(expected, ahead),
        p_engaged,
    ]
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)
