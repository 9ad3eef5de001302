"""Each student's P(alive), expected activity and probability of engagement."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.features.rfd import ANY_CLICK, CELL
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.classes import fit_classes
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR, ParetoNBD
from stillhere.tasks.scoring.engagement.classes import Class, classes
from stillhere.tasks.scoring.engagement.priors import Priors
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

MODE = [f"mode_{axis}" for axis in range(4)]
_SCORES = ["p_alive", "expected_active_days_14d", "p_engaged", *MODE]
_SCHEMA = pl.Schema(
    {"course_id": pl.String(), "as_of": pl.Date(), "student_id": pl.String()}
    | dict.fromkeys(_SCORES, pl.Float64())
)


def score(ctx: Context, cohort: pl.DataFrame, rfd: pl.DataFrame, priors: Priors) -> pl.DataFrame:
    """The cohort's scored rows, with p_alive, expected_active_days_14d and p_engaged.

    A course that cannot be fitted is reported and left out.
    """
    students = cohort.filter(status="scored")
    fitted = fitted_classes(ctx, students, rfd, priors).drop(MODE)
    unfitted = students.join(fitted, SNAPSHOT, how="anti").group_by(SNAPSHOT).len()
    for course_id, as_of, count in unfitted.sort(SNAPSHOT).iter_rows():
        message = "The engagement model could not be fitted, so this course has no scores."
        ctx.report(Finding("engagement_fit", "warning", message, None, course_id, count, as_of))
    return students.join(fitted, KEY).sort(KEY)


def fitted_classes(
    ctx: Context, snapshots: pl.DataFrame, rfd: pl.DataFrame, priors: Priors
) -> pl.DataFrame:
    """Each student's scores, beside the `MODE` of their class's posterior."""
    parts = with_inputs(snapshots, rfd, priors)
    return ctx.ledger(results.ENGAGEMENT).cached(parts, partial(_score_all, ctx, rfd, priors))


def with_inputs(snapshots: pl.DataFrame, rfd: pl.DataFrame, priors: Priors) -> pl.DataFrame:
    """Each snapshot once, with what its fit takes from other courses: a prior, and a cell."""
    snapshots = snapshots.select(SNAPSHOT).unique()
    lent = {day: priors.digest(day) for day in snapshots["as_of"].unique()}
    prior = pl.col("as_of").replace_strict(lent, return_dtype=pl.String)
    chosen = rfd.remove(ANY_CLICK).select(CELL).unique()
    return snapshots.join(chosen, SNAPSHOT, how="left").select(
        *SNAPSHOT, inputs=pl.concat_str(prior, *CELL[2:], separator="/", ignore_nulls=True)
    )


def _score_all(
    ctx: Context, rfd: pl.DataFrame, priors: Priors, snapshots: pl.DataFrame
) -> pl.DataFrame:
    wanted, keys = classes(ctx.db, snapshots, rfd, priors)
    if not wanted:
        return pl.DataFrame(schema=_SCHEMA)
    rows = keys.with_columns(
        **dict(zip(_SCORES, np.hstack(ctx.in_batches(_score_classes, wanted)), strict=True)),
    ).fill_nan(None)
    return rows.filter(pl.col("p_alive").is_not_null().all().over(SNAPSHOT))


def _score_classes(batch: Sequence[Class]) -> list[Array]:
    """For each class, a row for each of the scores. Those who have withdrawn have columns too."""
    histories = [each.histories for each in batch]
    chosen = [each.chosen for each in batch if each.chosen is not None]
    priors = [each.prior for each in batch] + [WEAK_PRIOR] * len(chosen)
    sizes = [each.histories.shape[1] for each in batch]
    try:
        fits = fit_classes(histories + chosen, priors)
        model = ParetoNBD(*np.repeat(fits.parameters[: len(batch)], sizes, axis=0).T)
    except (ArithmeticError, ValueError):
        if len(batch) == 1:
            return [np.full((len(_SCORES), sizes[0]), np.nan)]
        # One class that cannot be fitted must not cost the others their scores.
        return [scores for each in batch for scores in _score_classes([each])]
    ahead, day_length = np.repeat([(c.days_ahead, c.day_length) for c in batch], sizes, axis=0).T
    expected = model.expected_count(ahead * day_length, *np.hstack(histories))
    p_alive, at_choice = np.split(fits.p_alive(), [sum(sizes)])
    p_engaged = np.full(sum(sizes), np.nan)
    p_engaged[np.repeat([each.chosen is not None for each in batch], sizes)] = at_choice
    modes = np.repeat(fits.points[: len(batch)], sizes, axis=0).T
    scores = np.array([p_alive, np.minimum(expected, ahead), p_engaged, *modes])
    return np.split(scores, np.cumsum(sizes)[:-1], axis=1)
