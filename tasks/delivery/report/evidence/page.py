"""Gathering the evidence page's figures. It holds aggregates only, and names no student."""

from pathlib import Path

import polars as pl

from stillhere.tasks.delivery.report import pages
from stillhere.tasks.delivery.report.charts import TONES
from stillhere.tasks.delivery.report.evidence import accuracy, engagement, past_courses
from stillhere.tasks.delivery.report.published import Published


def write(published: Published, path: Path) -> None:
    model = next(iter(pages.records(published.rows("model"))), None)
    version = model and model.model_version
    test = published.rows("test", model_version=version)
    metrics = published.rows("metrics", test=test)
    choices = published.rows("grid_choices")
    cells = published.rows("grid")
    posteriors = published.rows("posteriors")
    pages.write_page(
        path,
        "evidence.html",
        as_of=published.as_of,
        model=model,
        test=next(iter(pages.records(test)), None),
        scorers=accuracy.SCORERS,
        scores=_nested(metrics.filter(pl.col("week").is_null()), "scorer", "metric"),
        accuracy=[
            *accuracy.comparison(metrics),
            *accuracy.calibration(published.rows("calibration", test=test)),
        ],
        importance=list(accuracy.importance(published.rows("importance", model_version=version))),
        audit={
            attribute: _nested(rows, "group_name", "metric")
            for (attribute,), rows in published.rows("fairness", test=test)
            .partition_by("attribute", as_dict=True)
            .items()
        },
        effects=pages.records(published.rows("effects")),
        recipes=engagement.RECIPES,
        choices=pages.records(choices),
        grid_course=cells["course_id"].first(),
        grid=list(engagement.search(cells, choices)),
        posteriors=list(engagement.posteriors(posteriors)),
        exploration=[
            *past_courses.results(published.rows("result_groups", model_version=version)),
            *past_courses.correlations(published.rows("correlations", model_version=version)),
        ],
        hazards=list(past_courses.hazards(published.rows("hazard_shapes", courses=len(TONES)))),
        distributions=pages.records(published.rows("withdrawal_models")),
    )


def _nested(rows: pl.DataFrame, outer: str, inner: str) -> dict[str, dict[str, object]]:
    table: dict[str, dict[str, object]] = {}
    for row in rows.iter_rows(named=True):
        table.setdefault(row[outer], {})[row[inner]] = row
    return table
