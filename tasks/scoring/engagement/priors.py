"""Priors from finished courses, so that small classes and first weeks do not stand alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.context import Context
from stillhere.tasks.features.rfd import histories, rfd_features
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.classes import borrowed_prior, fit_classes
from stillhere.tasks.models.engagement.priors import Prior
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
        "parameters": pl.Array(pl.Float64, 4),
        "variances": pl.Array(pl.Float64, 4),
    }
)


@dataclass(frozen=True)
class Priors:
    """One row for each finished course, in the order of ending: its fit on its last day."""

    module: NDArray[np.str_]
    end_date: NDArray[np.datetime64]
    parameters: Array
    variances: Array

    def prior(self, module: str, as_of: date, horizon: float) -> Prior:
        """The prior for a class of this module, from the courses that had ended before `as_of`."""
        ended = self._ended_before(as_of)
        same_module = self.module[ended] == module
        return borrowed_prior(self.parameters[ended], self.variances[ended], same_module, horizon)

    def digest(self, as_of: date) -> str:
        """Of all that a date's priors are made from."""
        ended = self._ended_before(as_of)
        fits = np.hstack([self.parameters[ended], self.variances[ended]])
        return digest_of(self.module[ended].tolist(), fits.tobytes())

    def _ended_before(self, as_of: date) -> slice:
        return slice(self.end_date.searchsorted(np.datetime64(as_of)))


def fit_priors(ctx: Context, as_of: date) -> Priors:
    """Fit every course that can inform a snapshot dated `as_of` or earlier."""
    ended = ctx.db.query("engagement/ended_courses", as_of=as_of)
    fits = ctx.ledger(results.PRIORS).cached(ended, partial(_fit_all, ctx))
    rows = ended.join(fits, SNAPSHOT).sort("as_of", "course_id")
    return Priors(
        rows["module"].to_numpy().astype(str),
        rows["as_of"].to_numpy(),
        *(np.asfortranarray(rows[name].to_numpy()) for name in ("parameters", "variances")),
    )


def _fit_all(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    active = rfd_features(ctx, snapshots).filter(pl.col("frequency").max().over("course_id") > 0)
    classes = active.partition_by(SNAPSHOT, as_dict=True)
    fits = ctx.in_batches(_fit, [histories(rows) for rows in classes.values()])
    rows = [(*snapshot, *fit) for snapshot, fit in zip(classes, fits, strict=True)]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _fit(classes: Sequence[Array]) -> list[tuple[list[float], list[float]]]:
    fits = fit_classes(classes)
    return list(zip(fits.parameters.tolist(), fits.variances.tolist(), strict=True))
