"""Each student's p_fail, rank and reasons."""

from datetime import date

import numpy as np
import polars as pl
from scipy.special import expit

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.models.risk.model import Cases
from stillhere.tasks.scoring.risk import cold_start
from stillhere.tasks.scoring.risk.past import PHASE, Past
from stillhere.tasks.scoring.risk.reasons import reasons
from stillhere.tasks.scoring.risk.store import model_for
from stillhere.tasks.scoring.risk.training import Version, cases_of

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "student_id": pl.String(),
        "p_fail": pl.Float64(),
        "risk_score": pl.Float64(),
        "risk_rank": pl.Int32(),
        "reasons": pl.List(pl.String()),
        "method": pl.String(),
        "model_version": pl.String(),
    }
)
# The least that a topic must add to be a reason: in log-odds, and on the rule's scale.
_LEAST_LOG_ODDS = 0.05
_LEAST_RULE_SCORE = 0.03


def score(ctx: Context, as_of: date, students: pl.DataFrame) -> pl.DataFrame:
    """Score one date's `student_features`, training only what no earlier night has trained."""
    scored = [pl.DataFrame(schema=_SCHEMA)]
    past = None if students.is_empty() else Past.known_by(ctx, as_of)
    for phase, classes in by_phase(students, past).items():
        model = model_for(ctx, past, phase) if past else None
        cases = cases_of(classes)
        scored.append(predict(classes, cases, model))
        if model:
            _report_drift(ctx, as_of, classes, cases, model)
    return pl.concat(scored).sort("course_id", "student_id")


def by_phase(students: pl.DataFrame, past: Past | None) -> dict[int, pl.DataFrame]:
    """One date's classes, parted by the phase that each has reached, and ready for `cases_of`."""
    if past:
        students = past.with_module_failure(students)
    else:
        students = students.with_columns(module_failure=pl.lit(None, pl.Float64))
    ordered = students.with_columns(PHASE).sort("phase", "course_id", "student_id")
    return {classes["phase"][0]: classes for classes in ordered.partition_by("phase")}


def predict(classes: pl.DataFrame, cases: Cases, model: Version | None) -> pl.DataFrame:
    """Score whole classes with a model or, lacking one, with the cold-start rule."""
    if model:
        log_odds, contributions = model.forest.explain(cases)
        risk_score, least = expit(log_odds), _LEAST_LOG_ODDS
    else:
        risk_score, contributions = cold_start.explain(classes, cases.inputs)
        least = _LEAST_RULE_SCORE
    classes = classes.with_columns(risk_score=risk_score)
    scored = classes.with_columns(
        p_fail=pl.col("risk_score") if model else None,
        # The rows are in order of student_id, which so breaks ties.
        risk_rank=pl.col("risk_score").rank("ordinal", descending=True).over("course_id"),
        reasons=reasons(classes, contributions, least),
        method=pl.lit("forest" if model else "cold_start"),
        model_version=pl.lit(model and model.version),
    )
    return scored.select(_SCHEMA.names()).cast(_SCHEMA)


def _report_drift(
    ctx: Context, as_of: date, classes: pl.DataFrame, cases: Cases, model: Version
) -> None:
    drifted = model.forest.drifted(cases, snapshots.numbers(classes))
    # Training sees a course only at the ends of weeks, so progress often lies a little outside.
    drifted[:, catalogue.COLUMN["progress"]] = False
    courses = classes["course_id"].unique(maintain_order=True)
    for course_id, flags in zip(courses, drifted, strict=True):
        if flags.any():
            labels = "; ".join(catalogue.FEATURES[k].label for k in np.flatnonzero(flags))
            message = (
                f"This class is unlike those that the forest learned from in: {labels}. Check that "
                "its data are complete, and trust its ranks more than its p_fail."
            )
            ctx.report(Finding("input_drift", "warning", message, course_id=course_id, as_of=as_of))
