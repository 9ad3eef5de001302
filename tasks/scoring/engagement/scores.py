"""Each student's P(alive), expected activity and probability of engagement."""

from functools import partial
from itertools import groupby

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.models.engagement.classes import fit_classes
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR, ParetoNBD
from stillhere.tasks.scoring.engagement.classes import Class, classes
from stillhere.tasks.scoring.engagement.priors import Priors
from stillhere.tasks.warehouse import cache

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


def score(ctx: Context, cohort: pl.DataFrame, rfd: pl.DataFrame, priors: Priors) -> pl.DataFrame:
    """The cohort's scored rows, with p_alive, expected_active_days_14d and p_engaged.

    A course that cannot be fitted is reported and left out.
    """
    students = cohort.filter(status="scored")
    snapshots = students.select(cache.SNAPSHOT).unique()
    fitted = cache.cached(ctx.db, "engagement", snapshots, partial(_score_all, ctx, rfd, priors))
    unfitted = students.join(fitted, cache.SNAPSHOT, how="anti").group_by(cache.SNAPSHOT).len()
    for course_id, as_of, count in unfitted.sort(cache.SNAPSHOT).iter_rows():
        message = "The engagement model could not be fitted, so this course has no scores."
        ctx.report(Finding("engagement_fit", "warning", message, None, course_id, count, as_of))
    return students.join(fitted, KEY).sort(KEY)


def _score_all(
    ctx: Context, rfd: pl.DataFrame, priors: Priors, snapshots: pl.DataFrame
) -> pl.DataFrame:
    by_course = groupby(classes(ctx.db, snapshots, rfd, priors), lambda each: each.course_id)
    found = ctx.each(_score_course, [list(dates) for _, dates in by_course])
    rows = pl.concat([pl.DataFrame(schema=_SCHEMA), *found]).fill_nan(None)
    return rows.filter(pl.col("p_alive").is_not_null().all().over(cache.SNAPSHOT))


def _score_course(dates: list[Class]) -> pl.DataFrame:
    """Fit all of a course's snapshots in one pass. Those who have withdrawn have rows too."""
    histories = [each.histories for each in dates]
    chosen = [each.chosen for each in dates if each.chosen is not None]
    priors = [each.prior for each in dates] + [WEAK_PRIOR] * len(chosen)
    sizes = [len(each.student_ids) for each in dates]
    try:
        fits = fit_classes(histories + chosen, priors)
        model = ParetoNBD(*np.repeat(fits.parameters[: len(dates)], sizes, axis=0).T)
    except (ArithmeticError, ValueError):
        return pl.DataFrame(schema=_SCHEMA)
    ahead, day_length = np.repeat([(c.days_ahead, c.day_length) for c in dates], sizes, axis=0).T
    expected = model.expected_count(ahead * day_length, *np.hstack(histories))
    p_alive, at_choice = np.split(fits.p_alive(), [sum(sizes)])
    p_engaged = np.full(sum(sizes), np.nan)
    p_engaged[np.repeat([each.chosen is not None for each in dates], sizes)] = at_choice
    columns = [
        [dates[0].course_id] * sum(sizes),
        np.repeat(np.array([each.as_of for each in dates], "datetime64[D]"), sizes),
        [student_id for each in dates for student_id in each.student_ids],
        p_alive,
        np.minimum(expected, ahead),
        p_engaged,
    ]
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)
