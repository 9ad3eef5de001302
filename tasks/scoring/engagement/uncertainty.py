"""The interval around each P(alive), and the record of the fit behind it."""

import json
from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any

import polars as pl

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, each_course
from stillhere.tasks.models.engagement.fitting import Fit, Method
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR, ParetoNBD, standard_errors
from stillhere.tasks.scoring.engagement.lending import Lenders, lenders
from stillhere.tasks.scoring.engagement.scores import KEY, score
from stillhere.tasks.warehouse import cache

_MODEL = "pareto_nbd"
_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
        "student_id": pl.List(pl.String),
        "p_alive_low": pl.List(pl.Float64),
        "p_alive_high": pl.List(pl.Float64),
        "parameters": pl.String(),
        "standard_errors": pl.String(),
        "unidentified": pl.List(pl.String),
        "log_likelihood": pl.Float64(),
        "log_evidence": pl.Float64(),
        "method": pl.String(),
        "converged": pl.Boolean(),
        "students": pl.Int32(),
        "note": pl.String(),
    }
)
_PER_STUDENT = ["student_id", "p_alive_low", "p_alive_high"]


def intervals(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """p_alive_low and p_alive_high for each row of `score`. Also writes the fits to course_fits."""
    scores = score(ctx, snapshots).select(*KEY, "p_alive")
    keys = cache.world_keys(ctx.db, scores)
    fits = cache.cached(ctx.db, "engagement_fits", keys, partial(_fit_all, ctx))
    model = pl.lit(_MODEL).alias("model")
    scope = snapshots.select(cache.SNAPSHOT).with_columns(model)
    ctx.db.replace("published.course_fits", fits.drop(_PER_STUDENT).with_columns(model), scope)
    ends = fits.select(*cache.SNAPSHOT, *_PER_STUDENT).explode(_PER_STUDENT)
    # p_alive is taken at the posterior's mode, which a skewed interval can just miss.
    return scores.join(ends, KEY, how="left", maintain_order="left").select(
        *KEY,
        pl.min_horizontal("p_alive_low", "p_alive"),
        pl.max_horizontal("p_alive_high", "p_alive"),
    )


def _fit_all(ctx: Context, keys: pl.DataFrame) -> pl.DataFrame:
    if keys.is_empty():
        return pl.DataFrame(schema=_SCHEMA)
    courses = keys.join(ctx.db.query("engagement/modules"), "course_id")
    grouped = courses.group_by("course_id", "module").agg("as_of")
    jobs = {course_id: (module, dates) for course_id, module, dates in grouped.iter_rows()}
    last = max(keys["as_of"])
    work = partial(_fit_course, lenders(ctx, last), ctx.settings.engagement.method)
    found = each_course(ctx, work, jobs, last, "Finding intervals")
    return pl.DataFrame([row for rows in found for row in rows], _SCHEMA)


def _fit_course(
    lent: Lenders, method: Method, course: Course, job: tuple[str, list[date]]
) -> list[dict[str, Any]]:
    module, dates = job
    rows = []
    for as_of in dates:
        roster, activity = course.class_on(course.day(as_of))
        histories = activity.histories("active_days")
        prior, seed = lent.prior(module, as_of, histories), seed_for(course.course_id, as_of)
        x, t_x, T = histories
        mode = ParetoNBD.fit(x, t_x, T, prior=prior, seed=seed)
        fit = mode if method == "map" else ParetoNBD.fit(x, t_x, T, method, prior=prior, seed=seed)
        low, high = fit.p_alive_interval()
        note = f"{activity.duration} teaching days count as {T.max():.1f} on the class's clock."
        if prior is not WEAK_PRIOR:
            note += " The prior is borrowed from finished courses."
        if fit is not mode:
            note += " The parameters are the posterior's mode; sampling gave the intervals."
        rows.append(
            {
                "course_id": course.course_id,
                "as_of": as_of,
                "student_id": roster.student_id.tolist(),
                "p_alive_low": low.tolist(),
                "p_alive_high": high.tolist(),
                "note": note,
                **_described(mode, fit),
            }
        )
    return rows


def _described(mode: Fit[ParetoNBD], fit: Fit[ParetoNBD]) -> dict[str, Any]:
    """Columns of course_fits: the `mode` that made the scores, and how the intervals' `fit` went.

    A parameter is unidentified if its error exceeds it.
    """
    parameters = asdict(mode.model)
    errors = dict(zip(parameters, standard_errors(mode).tolist(), strict=True))
    return {
        "parameters": json.dumps(parameters),
        "standard_errors": json.dumps(errors),
        "unidentified": [name for name in parameters if errors[name] > parameters[name]],
        "log_likelihood": mode.log_likelihood,
        "log_evidence": fit.posterior.log_evidence if fit.posterior else None,
        "method": fit.method,
        "converged": fit.converged,
        "students": len(fit.likelihood.histories.position),
    }
