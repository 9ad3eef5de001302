"""The interval around each P(alive), and the record of the fit behind it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.models.engagement.classes import fits_at
from stillhere.tasks.models.engagement.fitting import Fit, Method
from stillhere.tasks.models.engagement.pareto_nbd import WEAK_PRIOR, ParetoNBD, standard_errors
from stillhere.tasks.scoring.engagement.classes import Class, classes
from stillhere.tasks.scoring.engagement.priors import Priors
from stillhere.tasks.scoring.engagement.scores import MODE, fitted_classes, with_inputs
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

_MODEL = "pareto_nbd"
_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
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


@dataclass(frozen=True)
class Drawing:
    """Snapshots whose intervals are wanted, and the rows to come for those that lack them."""

    scored: pl.DataFrame
    rows: Callable[[], pl.DataFrame]


def draw(ctx: Context, scores: pl.DataFrame, rfd: pl.DataFrame, priors: Priors) -> Drawing:
    """Begin to draw from the posteriors behind `scores`. Other steps can go on meanwhile."""
    scored = with_inputs(scores, rfd, priors)
    missing = ctx.ledger(results.INTERVALS).outdated(scored)
    method, (wanted, keys) = ctx.settings.engagement.method, classes(ctx.db, missing, rfd, priors)
    if method != "map" or not wanted:
        sampled = ctx.each(partial(_sample, method), wanted, "Sampling P(alive)")
        return Drawing(scored, lambda: _as_frame(sampled, keys))
    fitted = fitted_classes(ctx, missing, rfd, priors).unique(SNAPSHOT)
    modes = {row[:2]: row[2:] for row in fitted.select(*SNAPSHOT, *MODE).rows()}
    drawn = ctx.aside.submit(ctx.in_batches, _draw_around, [(c, modes[c[:2]]) for c in wanted])
    return Drawing(scored, lambda: _as_frame(drawn.result(), keys))


def intervals(
    ctx: Context, snapshots: pl.DataFrame, scores: pl.DataFrame, drawing: Drawing
) -> pl.DataFrame:
    """p_alive_low and p_alive_high for each row of `scores`. Also replaces the course_fits."""
    fits = ctx.ledger(results.INTERVALS).cached(drawing.scored, lambda _: drawing.rows())
    model = pl.lit(_MODEL).alias("model")
    scope = snapshots.select(SNAPSHOT).with_columns(model)
    ctx.db.replace("published.course_fits", fits.drop(_PER_STUDENT).with_columns(model), scope)
    ends = fits.select(*SNAPSHOT, *_PER_STUDENT).explode(_PER_STUDENT)
    # p_alive is taken at the posterior's mode, which a skewed interval can just miss.
    return scores.join(ends, KEY, how="left", maintain_order="left").select(
        *KEY,
        pl.min_horizontal("p_alive_low", "p_alive"),
        pl.max_horizontal("p_alive_high", "p_alive"),
    )


def _as_frame(rows: list[dict[str, Any]], keys: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(rows, _SCHEMA).join(keys.group_by(SNAPSHOT).agg("student_id"), SNAPSHOT)


def _draw_around(batch: Sequence[tuple[Class, tuple[float, ...]]]) -> list[dict[str, Any]]:
    wanted, modes = zip(*batch, strict=True)
    fits = fits_at(np.array(modes), [c.histories for c in wanted], [c.prior for c in wanted])
    return [_row(students, fit, fit) for students, fit in zip(wanted, fits, strict=True)]


def _sample(method: Method, students: Class) -> dict[str, Any]:
    prior, seed = students.prior, seed_for(students.course_id, students.as_of)
    x, t_x, T = students.histories
    mode = ParetoNBD.fit(x, t_x, T, prior=prior)
    return _row(students, mode, ParetoNBD.fit(x, t_x, T, method, prior=prior, seed=seed))


def _row(students: Class, mode: Fit[ParetoNBD], fit: Fit[ParetoNBD]) -> dict[str, Any]:
    prior, T = students.prior, students.histories[2]
    low, high = fit.p_alive_interval()
    note = f"{students.teaching_days} teaching days count as {T.max():.1f} on the class's clock."
    if (prior.sd != WEAK_PRIOR.sd).any():
        note += " The prior is borrowed from finished courses."
    if fit is not mode:
        note += " The parameters are the posterior's mode; sampling gave the intervals."
    return {
        "course_id": students.course_id,
        "as_of": students.as_of,
        "p_alive_low": low.tolist(),
        "p_alive_high": high.tolist(),
        "note": note,
        **_described(mode, fit),
    }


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
