"""Training one phase's forest, and testing its recipe on students that it has not seen."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.model import Cases, Examples, RiskModel, calibration_slope
from stillhere.tasks.scoring.risk.past import ENROLMENT, Past

OUT_OF_TIME = "out of time"
CROSS_VALIDATED = "cross-validated"

_SIGNS = np.array([feature.sign for feature in catalogue.FEATURES], float)
_FOLDS = 3
_HELD_OUT_SHARE = 0.2
# Courses that begin closer together than this belong to one term.
_BETWEEN_TERMS = timedelta(days=60)


@dataclass(frozen=True)
class Version:
    version: str
    forest: RiskModel


@dataclass(frozen=True)
class Fold:
    """A forest trained on some of the rows, and its log-odds for others."""

    trained_on: Mask
    held_out: Mask
    forest: RiskModel
    log_odds: Array


@dataclass(frozen=True)
class Training:
    """A model with all that went into it. `rows` and `examples` are the same students, in order."""

    model: Version
    past: Past
    phase: int
    seed: int
    rows: pl.DataFrame
    examples: Examples
    validation: str
    folds: list[Fold]


def cases_of(students: pl.DataFrame) -> Cases:
    """Whole classes as arrays."""
    return Cases(catalogue.inputs(students), _names(students["module"]), _names(students["season"]))


def train(ctx: Context, past: Past, phase: int) -> Training | None:
    """None if there are too few passes or too few failures to learn from."""
    settings = ctx.settings.risk
    classes = past.students_at(ctx, phase)
    rows = classes.drop_nulls("failed")
    if not _has_enough(rows, settings.min_outcomes):
        return None
    examples = _examples(classes)
    seed = seed_for("forest", phase, past.known_on)
    validation, splits = _splits(rows, settings.min_outcomes)
    fit = partial(
        RiskModel.fit, signs=_SIGNS, trees=settings.trees, leaf=settings.min_leaf, seed=seed
    )
    forest, *tested = ctx.map(fit, [examples, *(examples.take(used) for used, _ in splits)])
    folds = [
        Fold(used, held_out, trial, trial.log_odds(examples.take(held_out)))
        for (used, held_out), trial in zip(splits, tested, strict=True)
    ]
    order = np.concatenate([np.flatnonzero(fold.held_out) for fold in folds])
    log_odds = np.concatenate([fold.log_odds for fold in folds])
    slope = calibration_slope(log_odds, examples.failed[order], examples.weight[order])
    forest = forest.calibrated(slope, examples)
    identity = (phase, past.known_on, forest.digest(), settings, *past.courses["course_id"])
    model = Version(hashlib.sha256(repr(identity).encode()).hexdigest()[:12], forest)
    return Training(model, past, phase, seed, rows, examples, validation, folds)


def _examples(classes: pl.DataFrame) -> Examples:
    # A student with no outcome is no example, but their classmates were ranked against them.
    cases = cases_of(classes)
    everyone = Examples(
        cases.inputs,
        cases.module,
        cases.season,
        _names(classes["course_id"]),
        snapshots.numbers(classes),
        classes["failed"].cast(pl.Float64).to_numpy(),
        classes["weight"].to_numpy(),
    )
    return everyone.take(classes["failed"].is_not_null().to_numpy())


def _has_enough(rows: pl.DataFrame, least: int) -> bool:
    failed = rows.filter("is_nearest")["failed"]
    return min(failed.sum(), (~failed).sum()) >= least


def _splits(rows: pl.DataFrame, least: int) -> tuple[str, list[tuple[Mask, Mask]]]:
    """Rows to train on and to hold out: the latest terms if there are several, else each third."""
    facts = rows.select(*ENROLMENT, "start_date", "is_nearest", "failed")
    for cut in facts["start_date"].unique().sort(descending=True):
        later, earlier = facts["start_date"] >= cut, facts["start_date"] <= cut - _BETWEEN_TERMS
        if later.sum() >= _HELD_OUT_SHARE * len(facts) and all(
            _has_enough(facts.filter(side), least) for side in (earlier, later)
        ):
            return OUT_OF_TIME, [(earlier.to_numpy(), later.to_numpy())]
    # Dealing students out in turn, failures first, gives every fold some of each outcome. All of a
    # student's rows go together, or the test would be on people whom the forest had met.
    people = facts.group_by("student_id").agg(
        col("is_nearest").any(), (col("failed") & col("is_nearest")).any()
    )
    people = people.sort("is_nearest", "failed", "student_id").with_row_index("turn")
    turn = facts.join(people, "student_id", how="left", maintain_order="left")["turn"].to_numpy()
    return CROSS_VALIDATED, [(turn % _FOLDS != k, turn % _FOLDS == k) for k in range(_FOLDS)]


def _names(column: pl.Series) -> np.ndarray:
    return column.to_numpy().astype(str)
