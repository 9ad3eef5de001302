"""Training each phase's model, and testing it on students that it has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.base.seeds import seed_for, sha256
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue
from stillhere.tasks.features.catalogue import Catalogue, by_topic
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk import blend, level
from stillhere.tasks.models.risk.cases import Examples
from stillhere.tasks.models.risk.drift import TopicRanges
from stillhere.tasks.models.risk.model import Blend, Design, Opinions, RiskModel
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.cases import BASELINES, examples_of, topics_present
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.starter import Starter
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.settings.risk import RiskSettings

OUT_OF_TIME, CROSS_VALIDATED, UNTESTED = "out of time", "cross-validated", "untested"
PARTS = ("regression", "forest", *BASELINES)

_FOLDS = 3
_HELD_OUT_SHARE = 0.2
# Courses that begin closer together than this belong to one term.
_BETWEEN_TERMS = timedelta(days=60)
# How far the site may lie from a level that the results of its other courses have set.
_KNOWN_SITE_SPREAD = 0.5


@dataclass(frozen=True)
class Version:
    """All that a night needs of a trained model."""

    name: str
    model: RiskModel
    p_fail: Blend
    p_fail_forest: Blend
    ranges: TopicRanges

    @property
    def shares(self) -> dict[str, float]:
        """The parts that count in p_fail, the weightiest first."""
        shares = self.p_fail.weights / self.p_fail.weights.sum()
        return {PARTS[k]: shares[k] for k in np.argsort(-shares, kind="stable") if shares[k]}

    @property
    def method(self) -> str:
        return "+".join(self.shares)


@dataclass(frozen=True)
class Fold:
    """A model trained on some of the rows, and its opinions of those and of others."""

    trained_on: Mask
    held_out: Mask
    model: RiskModel
    of_trained_on: Opinions
    of_held_out: Opinions


@dataclass(frozen=True)
class Training:
    """A version with all that went into it. `rows` and `examples` are the same students."""

    version: Version
    past: Past
    phase: int
    seed: int
    rows: pl.DataFrame
    examples: Examples
    validation: str
    folds: list[Fold]


class _Job(NamedTuple):
    """All that a fit needs. It names no student, so it can go to another machine."""

    examples: Examples
    nearest: Mask
    design: Design
    validation: str
    splits: list[tuple[Mask, Mask]]
    topic_columns: list[list[int]]
    settings: RiskSettings
    identity: tuple[object, ...]


def train_each(
    ctx: Context,
    wanted: Sequence[tuple[Past, int]],
    starter: Starter,
    meanwhile: Callable[[], object] = lambda: None,
) -> list[Training | None]:
    """A model for each past and phase, if it has both a pass and a failure to learn from.

    `meanwhile` is called once every fit has been handed over, and may use the warehouse.
    """
    teaching = {n: each for n, each in enumerate(wanted) if not each[0].courses.is_empty()}
    weeks = [past.weeks_at(phase) for past, phase in teaching.values()]
    features = student_features(ctx, pl.concat(weeks)) if weeks else pl.DataFrame()
    begun: dict[int, tuple[pl.DataFrame, _Job]] = {}

    def jobs() -> Iterator[_Job]:
        for n, (past, phase) in teaching.items():
            classes = past.students_at(ctx, phase, features)
            if _has_enough(rows := classes.drop_nulls("failed"), 1):
                begun[n] = rows, _job(ctx, past, phase, classes, starter)
                yield begun[n][1]
        meanwhile()

    fitted = ctx.map(_fit, jobs())
    trained = {
        n: Training(version, *wanted[n], job.design.seed, rows, job.examples, job.validation, folds)
        for (n, (rows, job)), (version, folds) in zip(begun.items(), fitted, strict=True)
    }
    return [trained.get(n) for n in range(len(wanted))]


def _job(ctx: Context, past: Past, phase: int, classes: pl.DataFrame, starter: Starter) -> _Job:
    settings, levels = ctx.settings.risk, past.levels(ctx, phase, for_model=True)
    site, seed = Catalogue.of(classes), seed_for("forest", phase, past.known_on)
    rows = classes.drop_nulls("failed")
    return _Job(
        examples_of(classes, starter, levels),
        rows["is_nearest"].to_numpy(),
        _design(settings, site, starter, bool(levels.effects), seed),
        *_splits(rows, settings.min_outcomes),
        site.topic_columns,
        settings,
        identity=(phase, past.known_on, settings, *past.courses["course_id"]),
    )


def _fit(job: _Job) -> tuple[Version, list[Fold]]:
    examples, folds = job.examples, []
    for split in job.splits:
        samples = [examples.take(rows) for rows in split]
        trial = RiskModel.fit(samples[0], job.design)
        folds.append(Fold(*split, trial, *map(trial.opinions, samples)))
    model = RiskModel.fit(examples, job.design)
    opinions = model.opinions(examples)
    p_fail, p_fail_forest = (
        opinions.blend(weights, examples.weight) for weights in _weights(job, folds, opinions.parts)
    )
    ranges = TopicRanges.around(
        by_topic(opinions.contributions(p_fail), job.topic_columns),
        topics_present(examples, job.topic_columns),
        examples.classes,
    )
    numbers = np.append(opinions.log_odds(p_fail), opinions.log_odds(p_fail_forest))
    name = sha256(repr((*job.identity, f"{numbers.std():.5f}")))[:12]
    return Version(name, model, p_fail, p_fail_forest, ranges), folds


def _design(
    settings: RiskSettings, site: Catalogue, starter: Starter, level_is_known: bool, seed: int
) -> Design:
    spread = _KNOWN_SITE_SPREAD if level_is_known else level.SITE_SPREAD
    return Design(
        signs=catalogue.signs(site.features),
        is_new=starter.is_new(site.features),
        group_spreads=(spread, level.MODULE_SPREAD, level.SEASON_SPREAD, level.COURSE_SPREAD),
        baselines=np.array([catalogue.COLUMN[feature] for feature, _ in BASELINES.values()]),
        baseline_signs=np.array([sign for _, sign in BASELINES.values()], float),
        trees=settings.trees,
        leaf=settings.min_leaf,
        seed=seed,
    )


def _weights(job: _Job, folds: list[Fold], parts: Array) -> tuple[Array, Array]:
    """Of the parts in p_fail and in p_fail_forest, given the final model's `parts`."""
    parts, held_out = parts.copy(), np.zeros(len(parts), bool)
    for fold in folds:
        parts[fold.held_out] = fold.of_held_out.parts
        held_out |= fold.held_out
    # Each enrolment is judged in one week only, so it counts in full.
    examples = replace(job.examples, weight=np.ones(len(parts)))
    # A baseline learns nothing and a short history barely moves the regression, so students who
    # were trained on can judge between them too.
    seen = parts[job.nearest], examples.take(job.nearest)
    tested = (parts[held_out], examples.take(held_out)) if folds else seen
    regression, forest = (
        blend.stretched(alone, *tested) if folds else alone
        for alone in np.eye(len(PARTS))[[blend.REGRESSION, blend.FOREST]]
    )
    # A forest learns its own courses by heart, so a test on their students proves nothing.
    best = blend.best(blend.by_evidence(*seen), *tested, admit_forest=job.validation == OUT_OF_TIME)
    return {"best": best, "regression": regression, "forest": forest}[job.settings.rank_by], forest


def _has_enough(rows: pl.DataFrame, least: int) -> bool:
    failed = rows.filter("is_nearest")["failed"]
    return min(failed.sum(), (~failed).sum()) >= least


def _splits(rows: pl.DataFrame, least: int) -> tuple[str, list[tuple[Mask, Mask]]]:
    """Rows to train on and to hold out: the latest terms if there are several, else each third."""
    facts = rows.select(*ENROLMENT, "start_date", "is_nearest", "failed")
    if not _has_enough(facts, least):
        return UNTESTED, []
    nearest = facts["is_nearest"].to_numpy()
    for cut in facts["start_date"].unique().sort(descending=True):
        later, earlier = facts["start_date"] >= cut, facts["start_date"] <= cut - _BETWEEN_TERMS
        if later.sum() >= _HELD_OUT_SHARE * len(facts) and all(
            _has_enough(facts.filter(side), least) for side in (earlier, later)
        ):
            return OUT_OF_TIME, [(earlier.to_numpy(), later.to_numpy() & nearest)]
    # Dealing students out in turn, failures first, gives every fold some of each outcome. All of a
    # student's rows go together, or the test would be on people whom the model had met.
    people = facts.group_by("student_id").agg(
        col("is_nearest").any(), (col("failed") & col("is_nearest")).any()
    )
    people = people.sort("is_nearest", "failed", "student_id").with_row_index("turn")
    turn = facts.join(people, "student_id", how="left", maintain_order="left")["turn"].to_numpy()
    fold = turn % _FOLDS
    return CROSS_VALIDATED, [(fold != k, (fold == k) & nearest) for k in range(_FOLDS)]
