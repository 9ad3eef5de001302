"""Gathering the evidence page's figures. It holds aggregates only, and names no student."""

from pathlib import Path

import polars as pl

from stillhere.tasks.delivery.report import pages
from stillhere.tasks.delivery.report.charts import TONES
from stillhere.tasks.delivery.report.evidence import accuracy, answers, engagement, past_courses
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.settings import Settings

_IN_THE_PAPER = pl.col("kind").str.starts_with("paper_")
_MAY_BE_SHOWN = pl.col("students") >= 10
_GROUP_ORDER = "attribute, group_name NOT ILIKE 'under %', group_name, metric"


def write(
    published: Published, settings: Settings, status: Status, unscored: int, path: Path
) -> list[str]:
    """Write the page, and give its sentences on the scores. `unscored` counts enrolments."""
    model = next(iter(pages.records(published.rows("evidence/model"))), None)
    version = model and model.model_version
    test = published.rows("evidence/test", model_version=version)
    tested = {key: test[key].first() for key in ("model_version", "as_of")}
    metrics = published.table("model_metrics", "scorer, metric, week", **tested)
    overall = metrics.filter(pl.col("week").is_null())
    bands = published.table("model_calibration", "band", **tested)
    audit = published.table("fairness_audit", _GROUP_ORDER, **tested).filter(_MAY_BE_SHOWN)
    rules = published.table("outreach_rules", "in_use DESC, rule").filter(pl.col("places") > 0)
    on_the_scores = [
        answers.how_often_right(overall, bands, rules, next(iter(test["validation"]), None)),
        answers.how_many_missed(overall, settings.risk.flag_probability),
        answers.whether_calibrated(bands),
        answers.who_is_served_worse(audit),
    ]
    features = published.table(
        "feature_importance", "kind, importance DESC, label", model_version=version
    )
    groups = published.table("result_groups", "dimension, position", model_version=version)
    pairs = published.table(
        "feature_correlations", "first_label, second_label", model_version=version
    )
    choices = published.table("grid_choice", "module NULLS FIRST")
    cells = published.rows("evidence/grid")
    posteriors = published.rows("evidence/posteriors")
    pages.write_page(
        path,
        "evidence.html",
        as_of=published.as_of,
        status=status,
        answers=[*on_the_scores, answers.what_is_wrong(status, unscored)],
        rules=pages.records(rules),
        model=model,
        test=next(iter(pages.records(test)), None),
        scorers=accuracy.SCORERS,
        scores=_nested(overall, "scorer", "metric"),
        accuracy=[
            *accuracy.comparison(metrics),
            *accuracy.calibration(bands),
        ],
        importance=list(accuracy.importance(features.filter(~_IN_THE_PAPER))),
        experiment=list(accuracy.importance(features.filter(_IN_THE_PAPER))),
        audit=_by_attribute(audit),
        outreach_audit=_by_attribute(published.rows("evidence/outreach_audit")),
        effects=pages.records(published.rows("evidence/effects")),
        recipes=engagement.RECIPES,
        choices=pages.records(choices),
        grid_course=cells["course_id"].first(),
        grid=list(engagement.search(cells, choices)),
        posteriors=list(engagement.posteriors(posteriors)),
        exploration=[
            *past_courses.results(groups.filter(_MAY_BE_SHOWN)),
            *past_courses.correlations(pairs),
        ],
        hazards=list(
            past_courses.hazards(published.rows("evidence/hazard_shapes", courses=len(TONES)))
        ),
        distributions=pages.records(published.rows("evidence/withdrawal_models")),
    )
    return on_the_scores


def _by_attribute(audit: pl.DataFrame) -> dict[object, dict[str, dict[str, object]]]:
    return {
        attribute: _nested(rows, "group_name", "metric")
        for (attribute,), rows in audit.partition_by("attribute", as_dict=True).items()
    }


def _nested(rows: pl.DataFrame, outer: str, inner: str) -> dict[str, dict[str, object]]:
    table: dict[str, dict[str, object]] = {}
    for row in rows.iter_rows(named=True):
        table.setdefault(row[outer], {})[row[inner]] = row
    return table
