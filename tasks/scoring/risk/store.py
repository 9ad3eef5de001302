"""Keeping each phase's model from one night to the next."""

from contextlib import suppress

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.models.risk import archive
from stillhere.tasks.scoring.risk import evidence
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.risk.training import Version, train
from stillhere.tasks.scoring.starter import Starter


def version_for(ctx: Context, past: Past, phase: int, starter: Starter) -> Version | None:
    """The stored model if its inputs are unchanged and it loads; else a new one, published."""
    digest = f"{phase}:{past.digest}"
    for arrays in ctx.db.query("risk/stored_model", digest=digest)["arrays"]:
        with suppress(ValueError):
            stored = archive.from_bytes(Version, arrays)
            stored.model.trees.check(len(stored.model.regression.corrections))
            return stored
    training = train(ctx, past, phase, starter)
    if training is None:
        return None
    evidence.publish(ctx, training)
    version = training.version
    row = {"phase": phase, "digest": digest, "model_version": version.name}
    rows = pl.DataFrame([row | {"arrays": archive.to_bytes(version)}])
    ctx.db.replace("risk_models", rows, rows.select("phase"))
    return version
