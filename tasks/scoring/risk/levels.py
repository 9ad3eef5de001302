"""What share of each class is expected to fail, from past results or else a stated pass rate."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from scipy.special import logit

from stillhere.tasks.context import Context
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.level import (
    MODULE_SPREAD,
    SEASON_SPREAD,
    SITE_SPREAD,
    group_effects,
)
from stillhere.tasks.models.risk.logistic import Grouping
from stillhere.tasks.scoring.groups import groups_of

DEFAULT_PASS_RATE = 0.75
_GROUPS = ("module", "season")


@dataclass(frozen=True)
class Levels:
    """Log-odds: those of the stated pass rate, and what results add to them for each group."""

    assumed: float
    effects: dict[str, float]

    @classmethod
    def of(cls, ctx: Context, finished: pl.DataFrame, as_of: date, progress: float) -> Self:
        """From the students of some finished courses who were still enrolled at `progress`."""
        assumed = float(logit(1 - (ctx.settings.risk.pass_rate or DEFAULT_PASS_RATE)))
        if finished.is_empty():
            return cls(assumed, {})
        counts = ctx.db.query(
            "risk/past_results", finished=finished, as_of=as_of, progress=progress
        )
        students, failed = counts.select("students", "failed").to_numpy().T
        spreads = SITE_SPREAD, MODULE_SPREAD, SEASON_SPREAD
        groups = groups_of(counts, *_GROUPS)
        return cls(assumed, group_effects(students, failed, groups, spreads, assumed))

    def log_odds(self, students: pl.DataFrame) -> Array:
        groups = groups_of(students, *_GROUPS)
        effects = [Grouping.of(names).effects(self.effects) for names in groups.T]
        return self.assumed + np.sum(effects, axis=0)
