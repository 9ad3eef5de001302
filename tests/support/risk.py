"""Scoring a date without the rest of the night."""

from unittest.mock import patch

import polars as pl

from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring import risk
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.settings.risk import RiskSettings
from support.nights import CHEAP_MODELS
from support.oulad import AS_OF, SETTINGS, save
from support.project import ingested

AUDIT = "[audit]\nattributes = ['age', 'gender']\n"


def with_risk(ctx, **settings):
    ctx.settings = ctx.settings.model_copy(update={"risk": RiskSettings(**settings)})
    return ctx


def in_few_weeks():
    """Have a replay take only weeks 4 and 12, since each week trains its own forests."""
    every_week, kept = snapshots.checkpoints, pl.col("week").is_in([4, 12])
    return patch.object(snapshots, "checkpoints", lambda *given: every_week(*given).filter(kept))


def project_of(folder, tables):
    """A Context on some tables in OULAD's layout."""
    save(folder / "data", tables)
    return ingested(folder, SETTINGS.format(path="data") + CHEAP_MODELS + AUDIT)


def tonight(ctx, as_of=AS_OF):
    return student_features(ctx, snapshots.running(ctx.db, as_of))


def scores(ctx, as_of=AS_OF):
    return risk.score(ctx, tonight(ctx, as_of))
