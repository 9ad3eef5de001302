"""Priors lent by finished courses, so that small classes and first weeks do not stand alone."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, each_course
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.classes import borrowed_prior, fit_classes
from stillhere.tasks.models.engagement.priors import Prior
from stillhere.tasks.warehouse import cache

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
        "parameters": pl.Array(pl.Float64, 4),
        "variances": pl.Array(pl.Float64, 4),
    }
)


@dataclass(frozen=True)
class Lenders:
    """One row for each finished course: its fit on its last day."""

    module: NDArray[np.str_]
    end_date: NDArray[np.datetime64]
    parameters: Array
    variances: Array

    def prior(self, module: str, as_of: date, histories: Array) -> Prior:
        """The prior for a class of this module, from the courses that had ended before `as_of`."""
        ended = self.end_date < np.datetime64(as_of)
        same_module, horizon = self.module[ended] == module, histories[2].max() or 1.0
        return borrowed_prior(self.parameters[ended], self.variances[ended], same_module, horizon)


def lenders(ctx: Context, as_of: date) -> Lenders:
    """Every course that can lend to a snapshot dated `as_of` or earlier."""
    ended = ctx.db.query("engagement/lenders", as_of=as_of)
    keys = cache.digests(ctx.db, ended).rename({"course_digest": "digest"})
    fits = cache.cached(ctx.db, "lenders", keys, partial(_fit_all, ctx, as_of))
    rows = ended.join(fits, cache.SNAPSHOT).sort("course_id")
    return Lenders(
        rows["module"].to_numpy().astype(str),
        *(rows[name].to_numpy() for name in ("as_of", "parameters", "variances")),
    )


def _fit_all(ctx: Context, as_of: date, keys: pl.DataFrame) -> pl.DataFrame:
    jobs = dict(keys.select(cache.SNAPSHOT).iter_rows())
    rows = each_course(ctx, _fit, jobs, as_of, "Learning from finished courses")
    return pl.DataFrame([row for row in rows if row], _SCHEMA, orient="row")


def _fit(course: Course, end_date: date) -> tuple[str, date, list[float], list[float]] | None:
    _, activity = course.class_on(course.day(end_date))
    if not activity.daily.any():
        return None
    fits = fit_classes([activity.histories("active_days")])
    return course.course_id, end_date, fits.parameters[0].tolist(), fits.variances[0].tolist()
