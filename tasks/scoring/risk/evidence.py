"""What is published with each new version of the forest, so that its users can judge it."""

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.metrics import exploration, tables
from stillhere.tasks.scoring.metrics.comparison import compare
from stillhere.tasks.scoring.risk.baselines import held_out_scores
from stillhere.tasks.scoring.risk.card import card
from stillhere.tasks.scoring.risk.importance import importances
from stillhere.tasks.scoring.risk.training import Training


def publish(ctx: Context, training: Training) -> None:
    scored = held_out_scores(training).filter("is_nearest")
    students = training.rows.filter("is_nearest")
    attributes = tables.attributes_of(ctx, students)
    metrics = compare(scored, ctx.settings.risk.flag_probability)
    found = tables.of_test(ctx, training.validation, metrics, scored) | {
        "model_cards": card(training, metrics, ctx.settings.risk),
        "feature_importance": importances(training, attributes),
        "result_groups": exploration.result_groups(students, attributes),
        "feature_correlations": exploration.correlations(students),
    }
    tables.publish(ctx, training.model.version, training.past.known_on, found)
