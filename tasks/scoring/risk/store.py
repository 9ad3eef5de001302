"""Keeping each phase's model from one night to the next."""

from contextlib import suppress

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.models.risk import archive
from stillhere.tasks.scoring.risk import evidence
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.risk.training import Version, train
from stillhere.tasks.scoring.starter import Starter
from stillhere.tasks.warehouse import results


def version_for(ctx: Context, past: Past, phase: int, starter: Starter) -> Version | None:
    """The stored model if its inputs are unchanged and it loads; else a new one, published."""
    if past.courses.is_empty():
        return None
    models = ctx.ledger(results.RISK_MODELS)
    part = pl.DataFrame({"phase": [phase], "inputs": [past.digest]})
    if models.outdated(part).is_empty():
        with suppress(ValueError):
            stored = archive.from_bytes(Version, models.rows(part)["arrays"].item())
            stored.model.trees.check(len(stored.model.regression.corrections))
            return stored
    training = train(ctx, past, phase, starter)
    if training is None:
        return None
    evidence.publish(ctx, training)
    models.record(
        part, pl.DataFrame({"phase": phase, "arrays": [archive.to_bytes(training.version)]})
    )
    return training.version
