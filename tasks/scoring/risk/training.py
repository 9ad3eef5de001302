"""Training one phase's model, and testing it on students that it has not seen."""

import hashlib
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue
from stillhere.tasks.features.catalogue import Catalogue
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk import blend, level
from stillhere.tasks.models.risk.cases import Examples
from stillhere.tasks.models.risk.drift import TopicRanges
from stillhere.tasks.models.risk.model import Blend, Design, Opinions, RiskModel
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.cases import BASELINES, examples_of, topics_present
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.starter import Starter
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


def train(ctx: Context, past: Past, phase: int, starter: Starter) -> Training | None:
    """None unless the finished courses have both a pass and a failure to learn from."""
    if past.courses.is_empty():
        return None
    classes = past.students_at(ctx, phase)
    rows = classes.drop_nulls("failed")
    if not _has_enough(rows, 1):
        return None
    settings, levels = ctx.settings.risk, past.levels(ctx, phase, for_model=True)
    examples = examples_of(classes, starter, levels)
    seed = seed_for("forest", phase, past.known_on)
    validation, splits = _splits(rows, settings.min_outcomes)
    site = Catalogue.of(classes)
    design = _design(settings, site, starter, bool(levels.effects), seed)
    samples = [[examples], *([examples.take(rows) for rows in split] for split in splits)]
    (model, [opinions]), *trials = ctx.map(partial(_fit, design), samples)
    folds = [
        Fold(*split, trial, *judged) for split, (trial, judged) in zip(splits, trials, strict=True)
    ]
    p_fail, p_fail_forest = (
        opinions.blend(weights, examples.weight)
        for weights in _weights(folds, examples, validation, settings)
    )
    ranges = TopicRanges.around(
        site.by_topic(opinions.contributions(p_fail)),
        topics_present(site, examples),
        examples.classes,
    )
    numbers = np.append(opinions.log_odds(p_fail), opinions.log_odds(p_fail_forest))
    identity = (phase, past.known_on, settings, *past.courses["course_id"], f"{numbers.std():.5f}")
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    version = Version(name, model, p_fail, p_fail_forest, ranges)
    return Training(version, past, phase, seed, rows, examples, validation, folds)


def _fit(design: Design, samples: list[Examples]) -> tuple[RiskModel, list[Opinions]]:
    """A model trained on the first sample, and its opinions of each."""
    model = RiskModel.fit(samples[0], design)
    return model, [model.opinions(sample) for sample in samples]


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


def _weights(
    folds: list[Fold], examples: Examples, validation: str, settings: RiskSettings
) -> tuple[Array, Array]:
    """Of the parts in p_fail and in p_fail_forest."""
    regression, forest = np.eye(len(PARTS))[[blend.REGRESSION, blend.FOREST]]
    best = regression
    if folds:
        order = np.concatenate([np.flatnonzero(fold.held_out) for fold in folds])
        parts = np.vstack([fold.of_held_out.parts for fold in folds])[np.argsort(order)]
        tested = examples.take(np.any([fold.held_out for fold in folds], axis=0))
        # Each enrolment is held out in one week only, so it counts in full.
        tested = replace(tested, weight=np.ones(len(parts)))
        regression, forest = (
            blend.alone(part, parts, tested) for part in (blend.REGRESSION, blend.FOREST)
        )
        # A forest learns its own courses by heart, so a test on their students proves nothing.
        best = blend.best(parts, tested, admit_forest=validation == OUT_OF_TIME)
    return {"best": best, "regression": regression, "forest": forest}[settings.rank_by], forest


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
