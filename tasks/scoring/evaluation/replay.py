"""Scoring past courses week by week, as the nightly run would have on each of those dates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import polars as pl
from polars import col
from sklearn.ensemble import RandomForestClassifier

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.metrics.scorers import SCORERS
from stillhere.tasks.scoring.risk import baselines
from stillhere.tasks.scoring.risk.cases import cases_of
from stillhere.tasks.scoring.risk.past import Past, known_outcomes, sample_courses
from stillhere.tasks.scoring.risk.scores import by_phase, predict
from stillhere.tasks.scoring.risk.training import Version, train
from stillhere.tasks.scoring.starter import shipped
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse.digests import SNAPSHOT

MOST_STUDENTS = 40_000

_COLUMNS = [*SNAPSHOT, "student_id", "level_assumed", *(scorer.column for scorer in SCORERS)]
_DATES_PER_QUERY = 8

_Trained = tuple[Version, RandomForestClassifier] | tuple[None, None]


@dataclass(frozen=True)
class Replay:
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
    scored = list(_as_nightly(ctx, weeks))
    if not scored:
        return None
    weekly = pl.concat(scored).join(known_outcomes(ctx, courses, as_of), ENROLMENT)
    weekly = weekly.join(weeks, SNAPSHOT).sort(*SNAPSHOT, "student_id")
    known_on = ctx.db.query("risk/results_known", finished=finished, as_of=as_of)["known_on"][0]
    return Replay(weekly, len(finished), known_on)


def _as_nightly(ctx: Context, weeks: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each date's scores, from the models that it would have had. Tonight's are left in store."""
    trained: dict[tuple[str, int], _Trained] = {}
    starter = shipped("p_fail")
    for day, students in _each_date(ctx, weeks):
        past = Past.known_by(ctx, day)
        trained = {key: both for key, both in trained.items() if key[0] == past.digest}
        for phase, classes in by_phase(students).items():
            if (past.digest, phase) not in trained:
                trained[past.digest, phase] = _train_both(ctx, past, phase)
            version, paper = trained[past.digest, phase]
            cases = cases_of(classes, starter, past.levels(ctx, phase, for_model=False))
            unrefined = prediction = predict(cases, None)
            if version:
                level = past.levels(ctx, phase, for_model=True).log_odds(classes)
                prediction = predict(replace(cases, level=level), version)
            yield baselines.side_by_side(
                classes.with_columns(level_assumed=past.finished.is_empty()),
                paper,
                p_fail=prediction.p_fail,
                forest=prediction.p_fail_forest,
                starter=unrefined.p_fail,
            ).select(_COLUMNS)


def _each_date(ctx: Context, weeks: pl.DataFrame) -> Iterator[tuple[date, pl.DataFrame]]:
    batch = (col("as_of").rank("dense") - 1) // _DATES_PER_QUERY
    batches = weeks.sort("as_of").with_columns(batch=batch).partition_by("batch")
    for some_weeks in ctx.progress(batches, "Replaying past weeks"):
        for students in student_features(ctx, some_weeks).sort("as_of").partition_by("as_of"):
            yield students["as_of"][0], students


def _train_both(ctx: Context, past: Past, phase: int) -> _Trained:
    training = train(ctx, past, phase, shipped("p_fail"))
    if training is None:
        return None, None
    return training.version, baselines.paper_forest(training.rows, training.seed)
