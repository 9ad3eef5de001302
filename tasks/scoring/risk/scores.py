"""Each student's p_fail and reasons."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import polars as pl
from scipy.special import expit

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.features.titles import with_title
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.cases import Cases
from stillhere.tasks.scoring.risk import doubts
from stillhere.tasks.scoring.risk.cases import cases_of, starter_log_odds
from stillhere.tasks.scoring.risk.levels import Levels
from stillhere.tasks.scoring.risk.past import PHASE, Past
from stillhere.tasks.scoring.risk.reasons import reasons, topics
from stillhere.tasks.scoring.risk.store import versions_for
from stillhere.tasks.scoring.risk.training import Version
from stillhere.tasks.scoring.starter import Starter, shipped

_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "as_of": pl.Date(),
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


class Group(NamedTuple):
    """The classes that have reached one phase and have one past, sorted for `cases_of`."""

    past: Past
    phase: int
    classes: pl.DataFrame


def score(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    """Score `student_features` of any dates, training only what no earlier night has trained."""
    if students.is_empty():
        return pl.DataFrame(schema=_SCHEMA)
    if ctx.settings.report.titles:
        students = with_title(ctx.db, students, "missed_piece")
    groups, starter = by_phase(ctx, students), shipped("p_fail")
    versions = versions_for(ctx, (group[:2] for group in groups), starter)

    def jobs() -> Iterator[tuple[Group, Version | None, Levels]]:
        for group in groups:
            version = versions.get((group.past.digest, group.phase))
            yield group, version, group.past.levels(ctx, group.phase, for_model=version is not None)

    scored = []
    for rows, findings in map_in_threads(lambda job: _score_group(starter, *job), jobs()):
        scored.append(rows)
        ctx.findings += findings
    rows = pl.concat(scored).with_columns(
        ranks_only=pl.col("level_assumed") & (ctx.settings.risk.pass_rate is None)
    )
    for as_of in rows.filter("level_assumed")["as_of"].unique().sort():
        doubts.report_assumed_level(ctx, as_of)
    return rows.select(_SCHEMA.names()).cast(_SCHEMA).sort(KEY)


def by_phase(ctx: Context, students: pl.DataFrame) -> list[Group]:
    """In order of their first dates. Dates that would train the same models go together."""
    ordered = students.with_columns(PHASE).sort("as_of", "phase", "course_id", "student_id")
    days = ordered["as_of"].unique().to_list()
    pasts = dict(zip(days, ctx.read_each(Past.known_by, days), strict=True))
    # With no course to train on, there is no digest of the results that set the levels.
    firsts: dict[object, date] = {}
    alike = {day: firsts.setdefault(pasts[day].digest or day, day) for day in sorted(days)}
    ordered = ordered.with_columns(first=pl.col("as_of").replace_strict(alike))
    parts = ordered.partition_by("first", "phase", as_dict=True)
    return [Group(pasts[day], phase, rows.drop("first")) for (day, phase), rows in parts.items()]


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


def _score_group(
    starter: Starter, group: Group, version: Version | None, levels: Levels
) -> tuple[pl.DataFrame, list[Finding]]:
    cases = cases_of(group.classes, starter, levels)
    prediction = predict(cases, version)
    rows = _rows(group.classes, prediction, version)
    drift = version and doubts.drift(group.classes, cases, prediction.contributions, version.ranges)
    return rows.with_columns(level_assumed=group.past.finished.is_empty()), list(drift or ())


def _rows(classes: pl.DataFrame, prediction: Prediction, version: Version | None) -> pl.DataFrame:
    classes = classes.with_columns(p_fail=prediction.p_fail)
    return classes.select(
        *KEY,
        "p_fail",
        p_fail_forest=pl.lit(prediction.p_fail_forest, pl.Float64),
        risk_score="p_fail",
        reasons=reasons(classes, prediction.contributions),
        **topics(classes, prediction.contributions),
        method=pl.lit(version.method if version else "starter"),
        model_version=pl.lit(version and str(version.name), pl.String),
    )
