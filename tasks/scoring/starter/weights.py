"""A starter's weights, and what they make of a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from stillhere.tasks.features import snapshots
from stillhere.tasks.features.definition import Feature
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.cases import Scale
from stillhere.tasks.warehouse.digests import SNAPSHOT

FOLDER = Path(__file__).parent
INTERCEPT = "intercept"
# Activity must count for more where it is all that there is. So there is a set of weights for
# classes with activity alone, one for those with hand-ins too, and one for those with marks too.
TIERS = ("activity", "work", "marks")
TIER = (
    pl.when(pl.col("mean_gap").count().over(SNAPSHOT) > 0)
    .then(2)
    .when(pl.col("missed_uptake").count().over(SNAPSHOT) > 0)
    .then(1)
    .otherwise(0)
    .alias("tier")
)
# Each set is learned at these percentages of the course, and interpolated between them.
PERCENTAGES = (8, 20, 40, 70)
WEIGHT_COLUMNS = [f"{tier}_{percentage}" for tier in TIERS for percentage in PERCENTAGES]


@dataclass(frozen=True)
class Starter:
    """`table` has a row for each feature: its centre, its spread, and its log-odds per spread."""

    table: pl.DataFrame

    def is_new(self, features: Sequence[Feature]) -> Mask:
        """Which features the starter does not know. They have no weight until a site learns one."""
        return ~np.isin([feature.name for feature in features], self.table["feature"].to_numpy())

    def explain(
        self, classes: pl.DataFrame, features: Sequence[Feature], inputs: Array
    ) -> tuple[Array, Array]:
        """For whole classes: a typical student's log-odds, and what each input adds to them."""
        names = pl.DataFrame({"feature": [INTERCEPT, *(feature.name for feature in features)]})
        rows = names.join(self.table, "feature", how="left", maintain_order="left")
        rows = rows.with_columns(pl.col("spread").fill_null(np.inf)).fill_null(0)
        sets = rows.select(WEIGHT_COLUMNS).to_numpy().T.reshape(len(TIERS), len(PERCENTAGES), -1)
        numbers = snapshots.numbers(classes)
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        tier, progress = (each.to_numpy() for each in classes.select(TIER, "progress")[firsts])
        place = np.interp(100 * progress, PERCENTAGES, range(len(sets[0])))
        before = place.astype(int).clip(max=len(PERCENTAGES) - 2)
        later = (place - before)[:, None]
        weights = (1 - later) * sets[tier, before] + later * sets[tier, before + 1]
        scale = Scale(rows["centre"].to_numpy()[1:], rows["spread"].to_numpy()[1:])
        added = scale.standardised(inputs)
        added *= weights[numbers, 1:]
        return weights[numbers, 0], added


@cache
def shipped(name: Literal["p_fail", "p_miss_next"]) -> Starter:
    return Starter(pl.read_csv(FOLDER / f"{name}.csv", comment_prefix="#"))
