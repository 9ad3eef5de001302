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


def write(
    published: Published, settings: Settings, status: Status, unscored: int, path: Path
) -> list[str]:
    """Write the page, and give its sentences on the scores. `unscored` counts enrolments."""
    model = next(iter(pages.records(published.rows("evidence/model"))), None)
    version = model and model.model_version
    test = published.rows("evidence/test", model_version=version)
    metrics = published.rows("evidence/metrics", test=test)
    overall = metrics.filter(pl.col("week").is_null())
    bands = published.rows("evidence/calibration", test=test)
    audit = published.rows("evidence/fairness", test=test)
    rules = published.rows("evidence/rules")
    on_the_scores = [
        answers.how_often_right(overall, bands, rules, next(iter(test["validation"]), None)),
        answers.how_many_missed(overall, settings.risk.flag_probability),
        answers.whether_calibrated(bands),
        answers.who_is_served_worse(audit),
    ]
    features = published.rows("evidence/importance", model_version=version)
    choices = published.rows("evidence/grid_choices")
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
        audit={
            attribute: _nested(rows, "group_name", "metric")
            for (attribute,), rows in audit.partition_by("attribute", as_dict=True).items()
        },
        effects=pages.records(published.rows("evidence/effects")),
        recipes=engagement.RECIPES,
        choices=pages.records(choices),
        grid_course=cells["course_id"].first(),
        grid=list(engagement.search(cells, choices)),
        posteriors=list(engagement.posteriors(posteriors)),
        exploration=[
            *past_courses.results(published.rows("evidence/result_groups", model_version=version)),
            *past_courses.correlations(
                published.rows("evidence/correlations", model_version=version)
            ),
        ],
        hazards=list(
            past_courses.hazards(published.rows("evidence/hazard_shapes", courses=len(TONES)))
        ),
        distributions=pages.records(published.rows("evidence/withdrawal_models")),
    )
    return on_the_scores


def _nested(rows: pl.DataFrame, outer: str, inner: str) -> dict[str, dict[str, object]]:
    table: dict[str, dict[str, object]] = {}
    for row in rows.iter_rows(named=True):
        table.setdefault(row[outer], {})[row[inner]] = row
    return table
