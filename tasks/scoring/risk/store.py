"""Keeping each phase's forest from one night to the next."""

from contextlib import suppress

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.models.risk.model import RiskModel
from stillhere.tasks.scoring.risk import evidence
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.risk.training import Version, train


def model_for(ctx: Context, past: Past, phase: int) -> Version | None:
    """The stored model if its inputs are unchanged and it loads; else a new one, published."""
    digest = f"{phase}:{past.digest}"
    for version, arrays in ctx.db.query("risk/stored_forest", digest=digest).iter_rows():
        with suppress(ValueError):
            return Version(version, RiskModel.from_bytes(arrays))
    training = train(ctx, past, phase)
    if training is None:
        return None
    evidence.publish(ctx, training)
    model = training.model
    row = pl.DataFrame(
        {
            "stage": [phase],
            "digest": [digest],
            "model_version": [model.version],
            "arrays": [model.forest.to_bytes()],
        }
    )
    ctx.db.replace("forests", row, row.select("stage"))
    return model
