"""The posterior at a chosen cell, summarised for publishing."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.fitting import Fit
from stillhere.tasks.models.engagement.pareto_nbd import ParetoNBD
from stillhere.tasks.models.engagement.posterior import modes
from stillhere.tasks.models.engagement.recipes import Recipe

DRAWS_KEPT = 200
SUMMARY = pl.Schema(
    {"mode": pl.Float64(), "low": pl.Float64(), "high": pl.Float64(), "draws": pl.List(pl.Float32)}
)
QUANTITY = pl.Schema({"quantity": pl.String(), "example": pl.String(), **SUMMARY})
# The paper's figure 11 shows four students. Ours are those whose P(alive) is nearest to these.
_EXAMPLES = np.array([0.1, 0.5, 0.75, 0.95])


def summaries(draws: Array) -> list[dict[str, Any]]:
    """A row of `SUMMARY` for each column of `draws`, which the sampler has already shuffled."""
    low, high = np.quantile(draws, [0.05, 0.95], axis=0).tolist()
    columns = modes(draws).tolist(), low, high, draws[:DRAWS_KEPT].T.tolist()
    return [dict(zip(SUMMARY, row, strict=True)) for row in zip(*columns, strict=True)]


def quantities(fit: Fit[ParetoNBD], recipe: Recipe) -> list[dict[str, Any]]:
    """Rows of `QUANTITY`: the four parameters, and P(alive) for a few of the fitted histories."""
    assert fit.posterior is not None
    models = fit.likelihood.model_at(fit.posterior.draws[:, None])
    histories = fit.likelihood.histories.rows[:3]
    nearest = np.abs(fit.model.p_alive(*histories) - _EXAMPLES[:, None]).argmin(axis=1)
    examples = {_in_words(recipe, *histories[:, each]): histories[:, each] for each in nearest}
    parameters = asdict(models)
    names = [(name, None) for name in parameters] + [("p_alive", words) for words in examples]
    draws = np.hstack(
        [*parameters.values(), *(models.p_alive(*each) for each in examples.values())]
    )
    return [
        {"quantity": quantity, "example": example, **summary}
        for (quantity, example), summary in zip(names, summaries(draws), strict=True)
    ]


def _in_words(recipe: Recipe, x: float, t_x: float, T: float) -> str:
    """Silence is given as a share, since a day on the class's clock is not a calendar day."""
    if not x:
        return "No active day"
    events = f"{x:,.0f} {'click' if recipe == 'clicks' else 'active day'}{'' if x == 1 else 's'}"
    return f"{events}, and quiet for the last {1 - t_x / T:.0%} of the time"
