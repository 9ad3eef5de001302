"""Gathering the evidence page's figures. It holds aggregates only, and names no student."""

from pathlib import Path
from types import SimpleNamespace

import polars as pl

from stillhere.tasks.delivery.report import importance, pages
from stillhere.tasks.delivery.report.evidence import accuracy, answers
from stillhere.tasks.delivery.report.evidence.answers import Tested
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.messages.trial import UNKNOWN
from stillhere.tasks.scoring.evaluation.results import VERSION as REPLAY
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP

_GROUP_ORDER = "attribute, group_name NOT ILIKE 'under %', group_name, metric"


def write(published: Published, status: Status, unscored: int, path: Path) -> list[str]:
    """Write the page, and give its sentences on the scores. `unscored` counts enrolments."""
    model = next(iter(pages.records(published.rows("model"))), None)
    version = model and model.model_version
    test = next(iter(pages.records(published.rows("evidence/test", model_version=version))), None)
    tested = _tested(published, test, model)
    on_the_scores = answers.on_the_scores(tested)
    features = published.table("feature_importance", importance.ORDER, model_version=version)
    pages.write_page(
        path,
        "evidence.html",
        as_of=published.as_of,
        status=status,
        answers=[*on_the_scores, answers.what_is_wrong(status, published.as_of, unscored)],
        model=model,
        test=test,
        tested=tested,
        scorers=accuracy.SCORERS,
        scores=_nested(tested.metrics.filter(pl.col("week").is_null()), "scorer", "metric"),
        accuracy=[*accuracy.comparison(tested), *accuracy.calibration(tested)],
        rules=pages.records(tested.rules),
        importance=importance.charts(features, "topic_permutation", "permutation"),
        audit=_by_attribute(tested.audit),
        outreach_audit=_by_attribute(published.rows("evidence/outreach_audit")),
        effects=pages.records(published.rows("evidence/effects")),
        message_effects=pages.records(published.rows("evidence/message_effects")),
        effect_unknown=UNKNOWN,
    )
    return on_the_scores


def _tested(
    published: Published, test: SimpleNamespace | None, model: SimpleNamespace | None
) -> Tested:
    own = {"model_version": test and test.model_version, "as_of": test and test.as_of}
    is_replay = own["model_version"] == REPLAY
    audit = published.table("fairness_audit", _GROUP_ORDER, **own)
    rules = published.table("outreach_rules", "in_use DESC, uses_score, rule")
    return Tested(
        published.table("model_metrics", "scorer, metric, week", **own),
        published.table("model_calibration", "band", **own),
        audit.filter(pl.col("students") >= SMALLEST_GROUP),
        # The lists are dated before their results were known, and the replay's metrics are not.
        rules.filter(pl.col("places") > 0, is_replay),
        model.progress if model and not is_replay else None,
    )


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
