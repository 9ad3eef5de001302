"""Scoring past courses week by week, as the nightly run would have on each of those dates."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import polars as pl
from polars import col
from sklearn.ensemble import RandomForestClassifier

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.risk import baselines
from stillhere.tasks.scoring.risk.past import ENROLMENT, PHASE, Past, known_outcomes, sample_courses
from stillhere.tasks.scoring.risk.scores import by_phase, predict
from stillhere.tasks.scoring.risk.training import (
    CROSS_VALIDATED,
    OUT_OF_TIME,
    Version,
    cases_of,
    train,
)
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse.cache import SNAPSHOT

RULES_ONLY = "rules only"
MOST_STUDENTS = 40_000

_SCORES = ["forest", "cold_start", "days_since_active", "p_alive", "paper_forest"]
_COLUMNS = [*SNAPSHOT, "student_id", *_SCORES]
_DATES_PER_QUERY = 8

_Trained = tuple[Version, RandomForestClassifier] | tuple[None, None]


@dataclass(frozen=True)
class Replay:
    validation: str
    # One row per week and student who was enrolled in it, with their scores and their outcome.
    weekly: pl.DataFrame
    finished_courses: int
    known_on: date


def replay(ctx: Context, as_of: date, since: date = date.min) -> Replay | None:
    """Replay any courses that began from `since` and had finished, with results, by `as_of`."""
    finished = snapshots.finished(ctx.db, as_of).filter(
        "has_results", "has_activity", col("start_date") >= since
    )
    courses = sample_courses(finished, MOST_STUDENTS)
    weeks = snapshots.checkpoints(ctx.db, courses["course_id"])
    # On a course's last day its own results may be known, and so be trained on.
    weeks = weeks.join(courses.select("course_id", as_of="end_date"), SNAPSHOT, how="anti")
    if weeks.is_empty():
        return None
    ends = known_outcomes(ctx, courses, as_of)
    nightly = pl.concat(_as_nightly(ctx, weeks)).join(ends, ENROLMENT)
    validation, scored = OUT_OF_TIME, nightly.drop_nulls("forest")
    if scored.is_empty():
        validation = CROSS_VALIDATED
        scored = pl.concat([nightly.clear(), *_cross_validated(ctx, as_of, weeks, ends)])
    if scored.is_empty():
        validation, scored = RULES_ONLY, nightly
    weekly = scored.join(weeks, SNAPSHOT).sort(*SNAPSHOT, "student_id")
    known_on = ctx.db.query("risk/results_known", finished=finished, as_of=as_of)["known_on"][0]
    return Replay(validation, weekly, len(finished), known_on)


def _as_nightly(ctx: Context, weeks: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each date's scores, from the models that it would have had. Tonight's are left in store."""
    trained: dict[tuple[str, int], _Trained] = {}
    for day, students in _each_date(ctx, weeks):
        past = Past.known_by(ctx, day)
        trained = {key: both for key, both in trained.items() if past and key[0] == past.digest}
        for phase, classes in by_phase(students, past).items():
            if past and (past.digest, phase) not in trained:
                trained[past.digest, phase] = _train_both(ctx, past, phase)
            model, paper = trained[past.digest, phase] if past else (None, None)
            cases = cases_of(classes)
            p_fail = predict(classes, cases, model)["p_fail"]
            yield baselines.side_by_side(classes, cases.inputs, p_fail, paper).select(_COLUMNS)


def _each_date(ctx: Context, weeks: pl.DataFrame) -> Iterator[tuple[date, pl.DataFrame]]:
    batch = (col("as_of").rank("dense") - 1) // _DATES_PER_QUERY
    batches = weeks.sort("as_of").with_columns(batch=batch).partition_by("batch")
    for some_weeks in ctx.progress(batches, "Replaying past weeks"):
        for students in student_features(ctx, some_weeks).sort("as_of").partition_by("as_of"):
            yield students["as_of"][0], students


def _train_both(ctx: Context, past: Past, phase: int) -> _Trained:
    training = train(ctx, past, phase)
    if training is None:
        return None, None
    return training.model, baselines.paper_forest(training.rows, training.seed)


def _cross_validated(
    ctx: Context, as_of: date, weeks: pl.DataFrame, ends: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """With no course earlier than these, score each third of their students from the others."""
    past = Past.known_by(ctx, as_of)
    phases = ctx.db.query("features/course_progress", snapshots=weeks).with_columns(PHASE)
    batches = phases.sort("phase").partition_by("phase")
    for of_phase in ctx.progress(batches, "Cross-validating"):
        if past and (training := train(ctx, past, of_phase["phase"][0])):
            scored = baselines.held_out_scores(training).join(of_phase, SNAPSHOT, how="semi")
            yield scored.select(_COLUMNS).join(ends, ENROLMENT)
