"""Scoring past courses week by week, as the nightly run would have on each of those dates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import polars as pl
from polars import col

from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.metrics.scorers import SCORERS
from stillhere.tasks.scoring.risk import baselines
from stillhere.tasks.scoring.risk.cases import cases_of
from stillhere.tasks.scoring.risk.levels import Levels
from stillhere.tasks.scoring.risk.past import known_outcomes, sample_courses
from stillhere.tasks.scoring.risk.scores import Group, by_phase, predict
from stillhere.tasks.scoring.risk.training import Training, Version, train_each
from stillhere.tasks.scoring.starter import Starter, shipped
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse.digests import SNAPSHOT

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestRegressor

MOST_STUDENTS = 40_000

_COLUMNS = [*SNAPSHOT, "student_id", "level_assumed", *(scorer.column for scorer in SCORERS)]

_Trained = tuple[Version, "RandomForestRegressor"] | tuple[None, None]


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
    sets = snapshots.in_sets(ctx.db, weeks)

    @lru_cache(maxsize=2)
    def groups_in(number: int) -> list[Group]:
        return by_phase(ctx, student_features(ctx, sets[number])) if number < len(sets) else []

    for number in ctx.progress(range(len(sets)), "Replaying past weeks"):
        groups = groups_in(number)
        wanted = {(past.digest, phase): (past, phase) for past, phase, _ in groups}
        known = {digest for digest, _ in wanted}
        trained = {key: both for key, both in trained.items() if key[0] in known}
        new = [key for key in wanted if key not in trained]
        trainings = train_each(
            ctx, [wanted[key] for key in new], starter, meanwhile=partial(groups_in, number + 1)
        )
        trained |= zip(new, map_in_threads(_with_paper_forest, trainings), strict=True)
        jobs = (
            (group, trained[group.past.digest, group.phase], *_levels(ctx, group))
            for group in groups
        )
        yield from map_in_threads(lambda job: _side_by_side(starter, *job), jobs)


def _with_paper_forest(training: Training | None) -> _Trained:
    if training is None:
        return None, None
    return training.version, baselines.paper_forest(training.rows, training.seed)


def _levels(ctx: Context, group: Group) -> list[Levels]:
    return [group.past.levels(ctx, group.phase, for_model) for for_model in (False, True)]


def _side_by_side(
    starter: Starter, group: Group, trained: _Trained, for_starter: Levels, for_model: Levels
) -> pl.DataFrame:
    classes, (version, paper) = group.classes, trained
    cases = cases_of(classes, starter, for_starter)
    unrefined = prediction = predict(cases, None)
    if version:
        prediction = predict(replace(cases, level=for_model.log_odds(classes)), version)
    return baselines.side_by_side(
        classes.with_columns(level_assumed=group.past.finished.is_empty()),
        paper,
        p_fail=prediction.p_fail,
        forest=prediction.p_fail_forest,
        starter=unrefined.p_fail,
    ).select(_COLUMNS)
