"""What is published with each new version of the model, so that its users can judge it."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.metrics import exploration, tables
from stillhere.tasks.scoring.metrics.comparison import compare
from stillhere.tasks.scoring.risk.baselines import held_out_scores
from stillhere.tasks.scoring.risk.card import card
from stillhere.tasks.scoring.risk.importance import importances
from stillhere.tasks.scoring.risk.training import Training


def publish(ctx: Context, training: Training) -> None:
    students = training.rows.filter("is_nearest")
    attributes = tables.attributes_of(ctx, students)
    # The importances need no warehouse, and take as long as all the rest.
    with ThreadPoolExecutor(1) as aside:
        importance = aside.submit(importances, training, attributes)
        found = {
            "result_groups": exploration.result_groups(students, attributes),
            "feature_correlations": exploration.correlations(students),
        }
        if training.folds:
            scored = pl.concat(held_out_scores(training))
            metrics = compare(scored, ctx.settings.risk.flag_probability)
            found |= tables.of_test(ctx, training.validation, metrics, scored)
    found["feature_importance"] = importance.result()
    found["model_cards"] = card(training, found.get("model_metrics"), ctx.settings.risk)
    tables.publish(ctx, training.version.name, training.past.known_on, found)
