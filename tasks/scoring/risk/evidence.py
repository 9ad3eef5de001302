"""What is published with each new version of the model, so that its users can judge it."""

from functools import partial

import polars as pl

from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.scoring.metrics import exploration, tables
from stillhere.tasks.scoring.metrics.comparison import compare
from stillhere.tasks.scoring.risk.baselines import held_out_scores
from stillhere.tasks.scoring.risk.card import card
from stillhere.tasks.scoring.risk.importance import importances
from stillhere.tasks.scoring.risk.training import Training
from stillhere.tasks.settings.risk import RiskSettings


def publish(ctx: Context, trainings: list[Training]) -> None:
    jobs = ((each, tables.attributes_of(ctx, each.rows)) for each in trainings)
    found = map_in_threads(partial(_tables, ctx.settings.risk), jobs)
    versions = [(each.version.name, each.past.known_on) for each in trainings]
    tables.publish(ctx, dict(zip(versions, found, strict=True)))


def _tables(settings: RiskSettings, job: tuple[Training, pl.DataFrame]) -> tables.Tables:
    training, attributes = job
    students = training.rows.filter("is_nearest")
    found = {
        "result_groups": exploration.result_groups(students, attributes),
        "feature_correlations": exploration.correlations(students),
        "feature_importance": importances(training, attributes),
    }
    if training.folds:
        scored, flag = pl.concat(held_out_scores(training)), settings.flag_probability
        metrics = compare(scored, flag)
        found |= tables.of_test(training.validation, metrics, scored, attributes, flag)
    return found | {"model_cards": card(training, found.get("model_metrics"), settings)}
