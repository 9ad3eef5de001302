"""Each student's p_fail and reasons."""

from datetime import date
from typing import NamedTuple

import polars as pl
from scipy.special import expit

from stillhere.tasks.context import Context
from stillhere.tasks.features.titles import with_title
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.cases import Cases
from stillhere.tasks.scoring.risk import doubts
from stillhere.tasks.scoring.risk.cases import cases_of, starter_log_odds
from stillhere.tasks.scoring.risk.past import PHASE, Past
from stillhere.tasks.scoring.risk.reasons import reasons, topics
from stillhere.tasks.scoring.risk.store import version_for
from stillhere.tasks.scoring.risk.training import Version
from stillhere.tasks.scoring.starter import shipped

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "student_id": pl.String(),
        "p_fail": pl.Float64(),
        "p_fail_forest": pl.Float64(),
        "level_assumed": pl.Boolean(),
        "ranks_only": pl.Boolean(),
        "risk_score": pl.Float64(),
        "reasons": pl.List(pl.String()),
        "topics": pl.List(pl.String()),
        "topic_effects": pl.List(pl.Float64()),
        "method": pl.String(),
        "model_version": pl.String(),
    }
)
# Students whose scores agree to this many places are tied, whatever the processor's rounding.
_DECIMALS = 10


class Prediction(NamedTuple):
    p_fail: Array
    p_fail_forest: Array | None
    # What each input adds to each student's log-odds.
    contributions: Array


def score(ctx: Context, as_of: date, students: pl.DataFrame) -> pl.DataFrame:
    """Score one date's `student_features`, training only what no earlier night has trained."""
    if students.is_empty():
        return pl.DataFrame(schema=_SCHEMA)
    if ctx.settings.report.titles:
        students = with_title(ctx.db, students, "missed_piece")
    past, starter, scored = Past.known_by(ctx, as_of), shipped("p_fail"), []
    for phase, classes in by_phase(students).items():
        version = version_for(ctx, past, phase, starter)
        cases = cases_of(classes, starter, past.levels(ctx, phase, for_model=version is not None))
        prediction = predict(cases, version)
        scored.append(_rows(classes, prediction, version))
        if version:
            doubts.report_drift(ctx, classes, cases, prediction.contributions, version.ranges)
    if level_assumed := past.finished.is_empty():
        doubts.report_assumed_level(ctx, as_of)
    rows = pl.concat(scored).with_columns(
        level_assumed=level_assumed,
        ranks_only=level_assumed and ctx.settings.risk.pass_rate is None,
    )
    return rows.select(_SCHEMA.names()).cast(_SCHEMA).sort("course_id", "student_id")


def by_phase(students: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """One date's classes, parted by the phase that each has reached, and sorted for `cases_of`."""
    ordered = students.with_columns(PHASE).sort("phase", "course_id", "student_id")
    return {classes["phase"][0]: classes for classes in ordered.partition_by("phase")}


def predict(cases: Cases, version: Version | None) -> Prediction:
    """Score whole classes with a site's own model or, lacking one, with the starter."""
    if version is None:
        return Prediction(expit(starter_log_odds(cases)).round(_DECIMALS), None, cases.starter)
    opinions = version.model.opinions(cases)
    p_fail, p_fail_forest = (
        expit(opinions.log_odds(blend)).round(_DECIMALS)
        for blend in (version.p_fail, version.p_fail_forest)
    )
    return Prediction(p_fail, p_fail_forest, opinions.contributions(version.p_fail))


def _rows(classes: pl.DataFrame, prediction: Prediction, version: Version | None) -> pl.DataFrame:
    classes = classes.with_columns(p_fail=prediction.p_fail)
    return classes.select(
        "course_id",
        "student_id",
        "p_fail",
        p_fail_forest=pl.lit(prediction.p_fail_forest, pl.Float64),
        risk_score="p_fail",
        reasons=reasons(classes, prediction.contributions),
        **topics(classes, prediction.contributions),
        method=pl.lit(version.method if version else "starter"),
        model_version=pl.lit(version and str(version.name), pl.String),
    )
