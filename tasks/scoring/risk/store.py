"""Keeping each phase's model from one night to the next."""

from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.models.risk import archive
from stillhere.tasks.scoring.risk import evidence
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.risk.training import Version, train_each
from stillhere.tasks.scoring.starter import Starter
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.ledger import Ledger


def versions_for(
    ctx: Context, wanted: Iterable[tuple[Past, int]], starter: Starter
) -> dict[tuple[str, int], Version]:
    """By a past's digest and a phase: the stored model if it loads, or else a new one, published.

    Each phase's last model is the one that is stored.
    """
    models = ctx.ledger(results.RISK_MODELS)
    pasts = {(past.digest, phase): past for past, phase in wanted if not past.courses.is_empty()}
    found = {key: version for key in pasts if (version := _stored(models, *key))}
    missing = [(past, key[1]) for key, past in pasts.items() if key not in found]
    if trainings := list(filter(None, train_each(ctx, missing, starter))):
        evidence.publish(ctx, trainings)
        rows = pl.DataFrame(
            [(each.phase, each.past.digest, archive.to_bytes(each.version)) for each in trainings],
            ["phase", "inputs", "arrays"],
            orient="row",
        ).unique("phase", keep="last")
        models.record(rows.drop("arrays"), rows.drop("inputs"))
    return found | {(each.past.digest, each.phase): each.version for each in trainings}


def _stored(models: Ledger, digest: str, phase: int) -> Version | None:
    part = pl.DataFrame({"phase": [phase], "inputs": [digest]})
    if models.outdated(part).is_empty():
        with suppress(ValueError):
            stored = archive.from_bytes(Version, models.rows(part)["arrays"].item())
            stored.model.trees.check(len(stored.model.regression.corrections))
            return stored
    return None
