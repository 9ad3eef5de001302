"""Gathering the diagnostics page's figures. It holds aggregates only, and names no student."""

from pathlib import Path

import polars as pl

from stillhere.tasks.delivery.report import importance, pages
from stillhere.tasks.delivery.report.charts import TONES
from stillhere.tasks.delivery.report.diagnostics import engagement, past_courses, withdrawals
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP


def write(published: Published, status: Status, path: Path) -> None:
    model = next(iter(pages.records(published.rows("model"))), None)
    own = {"model_version": model and model.model_version}
    features = published.table("feature_importance", importance.ORDER, **own)
    groups = published.table("result_groups", "dimension, position", **own)
    pairs = published.table("feature_correlations", "first_label, second_label", **own)
    choices = published.table("grid_choice", "module NULLS FIRST")
    cells = published.rows("diagnostics/grid")
    fits = published.rows("diagnostics/fits")
    pages.write_page(
        path,
        "diagnostics.html",
        as_of=published.as_of,
        status=status,
        model=model,
        recipes=engagement.RECIPES,
        choices=pages.records(choices),
        grid_course=cells["course_id"].first(),
        grid=list(engagement.search(cells, choices)),
        posteriors=list(engagement.posteriors(published.rows("diagnostics/posteriors"))),
        exploration=[
            *past_courses.results(groups.filter(pl.col("students") >= SMALLEST_GROUP)),
            *past_courses.correlations(pairs),
        ],
        forest=importance.charts(features, "impurity"),
        experiment=importance.charts(features, "paper_impurity", "paper_permutation"),
        attributes=importance.attributes_tried(features),
        withdrawals=[
            *withdrawals.observed(published.rows("diagnostics/survival", courses=len(TONES))),
            *withdrawals.hazards(
                published.rows("diagnostics/hazard_shapes", fits=fits.head(len(TONES)))
            ),
        ],
        distributions=pages.records(published.rows("diagnostics/withdrawal_models", fits=fits)),
    )
