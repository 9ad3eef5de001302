"""The ACE-3 paper's search for the week and the threshold that best foretell failing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.engagement.classes import fit_classes
from stillhere.tasks.models.engagement.recipes import ClassActivity, Recipe
from stillhere.tasks.models.risk.metrics import auroc_alone

Rule = Literal["early_recall", "paper"]
RECIPES: tuple[Recipe, ...] = get_args(Recipe)
MEASURES = (
    "recall",
    "precision",
    "share_flagged",
    "auroc",
    "top_recall",
    "top_precision",
    "early_recall",
)

_STEP, _MOST_THRESHOLDS = 5, 40
_CUT_OFF = 0.5
# A cell only ranks students, so its fit can stop a thousandth of a nat short.
_TOLERANCE = 5e-4
# A small class has several weeks fitted in one call, since the call costs more than its fits.
_HISTORIES_AT_ONCE = 4000


class Week(NamedTuple):
    """A class at a week's end. `failed` is 1 or 0 for each student to be judged, else NaN."""

    number: int
    activity: ClassActivity
    failed: Array
    share_to_run: float


def thresholds(clicks: Index) -> Index:
    """From the 20th to the 80th percentile of clicks per active student-day, in steps of 5."""
    low, high = np.percentile(clicks[clicks > 0], [20, 80], method="inverted_cdf")
    step = _STEP * (1 + (high - low) // (_STEP * _MOST_THRESHOLDS))
    return np.arange(low, high + 1, step, dtype=np.int64)


def search(
    weeks: Iterable[Week], levels: Index, share: float, recipes: Sequence[Recipe] = RECIPES
) -> dict[str, NDArray]:
    """One row, as columns, for each week, recipe and threshold.

    A week in which nobody to be judged fails, or nobody passes, has no rows.
    """
    parts = []
    for week, p_alive, converged in _fitted(filter(_can_be_judged, weeks), levels, recipes):
        judged, count = ~np.isnan(week.failed), len(p_alive)
        failed = week.failed[judged] == 1
        measures = judge(p_alive[:, judged], failed, share)
        parts.append(
            {
                "recipe": np.repeat(recipes, len(levels)),
                "week": np.full(count, week.number),
                "duration": np.full(count, week.activity.duration),
                "threshold": np.tile(levels, len(recipes)),
                "students": np.full(count, len(failed)),
                "failures": np.full(count, failed.sum()),
                **measures,
                "early_recall": (measures["top_recall"] - share) * week.share_to_run,
                "converged": converged,
            }
        )
    names = parts[0] if parts else ()
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def _can_be_judged(week: Week) -> bool:
    return bool((week.failed == 1).any() and (week.failed == 0).any())


def _fitted(
    weeks: Iterator[Week], levels: Index, recipes: Sequence[Recipe]
) -> Iterator[tuple[Week, Array, Mask]]:
    """Each week, with P(alive) by cell and student, and whether each cell's fit converged."""
    count = len(levels) * len(recipes)
    correction = np.zeros((count, 4))
    for first in weeks:
        some = [first, *islice(weeks, _HISTORIES_AT_ONCE // (count * len(first.failed)))]
        cells = [
            cell
            for week in some
            for recipe in recipes
            for cell in week.activity.histories(recipe, levels).swapaxes(0, 1)
        ]
        start = np.tile(correction, (len(some), 1))
        fits = fit_classes(cells, warm_start=start, tolerance=_TOLERANCE)
        correction = fits.correction[-count:]
        p_alive = np.split(
            fits.p_alive(), count * np.cumsum([len(w.failed) for w in some[:-1]], dtype=int)
        )
        for week, chances, converged in zip(
            some, p_alive, fits.converged.reshape(-1, count), strict=True
        ):
            yield week, chances.reshape(count, -1), converged


def judge(p_alive: Array, failed: Mask, share: float) -> dict[str, Array]:
    """How well each row of `p_alive` finds the students who `failed`.

    The plain measures flag P(alive) under one half, and the top ones flag the lowest `share`.
    Students tied at the edge of that share are flagged in part, as a lottery would on average.
    """
    students, failures = len(failed), failed.sum()
    flagged = p_alive < _CUT_OFF
    count, caught = flagged.sum(axis=1), flagged[:, failed].sum(axis=1)

    places = share * students
    edge = np.sort(p_alive, axis=1)[:, int(np.ceil(places)) - 1, None]
    below, tied = p_alive < edge, p_alive == edge
    chance = (places - below.sum(axis=1)) / tied.sum(axis=1)
    top_caught = below[:, failed].sum(axis=1) + chance * tied[:, failed].sum(axis=1)

    return {
        "recall": caught / failures,
        "precision": np.divide(caught, count, out=np.full(len(count), np.nan), where=count > 0),
        "share_flagged": count / students,
        "auroc": np.array([auroc_alone(-row, failed) for row in p_alive]),
        "top_recall": top_caught / failures,
        "top_precision": top_caught / places,
    }


class Surface(NamedTuple):
    """A course's `MEASURES` by measure, recipe, week and threshold; NaN where it has no cell."""

    students: int
    levels: Index
    values: Array

    @classmethod
    def of(cls, cells: Mapping[str, NDArray]) -> "Surface":
        """From the columns that `search` gives."""
        levels, level = np.unique(cells["threshold"], return_inverse=True)
        recipe = np.argmax(cells["recipe"][:, None] == np.array(RECIPES), axis=1)
        values = np.full((len(MEASURES), len(RECIPES), cells["week"].max(), len(levels)), np.nan)
        values[:, recipe, cells["week"] - 1, level] = [cells[name] for name in MEASURES]
        return cls(int(cells["students"].max()), levels, values)

    def at(self, levels: Index) -> Array:
        """Courses try different thresholds, so each answers for another by its own nearest."""
        return self.values[..., np.abs(self.levels[:, None] - levels).argmin(axis=0)]


class Choice(NamedTuple):
    """A cell, which of the courses have it, and its mean `MEASURES` over their students."""

    recipe: Recipe
    week: int
    threshold: int
    courses: list[int]
    measures: dict[str, float]


def choose(surfaces: Sequence[Surface], rule: Rule) -> Choice:
    """The cell with the best early recall, or by the paper's rule the best recall; then AUROC.

    Each course weighs as much as it has students, and scores 0 in a week that it lacks.
    """
    levels = np.unique(np.concatenate([surface.levels for surface in surfaces]))
    weeks = max(surface.values.shape[2] for surface in surfaces)
    totals, weights = np.zeros((2, len(MEASURES), len(RECIPES), weeks, len(levels)))
    for surface in surfaces:
        values = surface.at(levels)
        known = ~np.isnan(values)
        totals[:, :, : values.shape[2]] += surface.students * np.where(known, values, 0)
        weights[:, :, : values.shape[2]] += surface.students * known
    merit = totals[MEASURES.index("recall" if rule == "paper" else "early_recall")]
    auroc, tried = totals[MEASURES.index("auroc")], weights[MEASURES.index("auroc")] > 0
    best = tried & (merit >= merit[tried].max() - 1e-9)
    recipe, week, level = np.unravel_index(np.argmax(np.where(best, auroc, -1)), best.shape)
    with np.errstate(invalid="ignore"):
        means = totals[:, recipe, week, level] / weights[:, recipe, week, level]
    courses = [
        number
        for number, surface in enumerate(surfaces)
        if np.isfinite(surface.values[:, recipe, week : week + 1]).any()
    ]
    measures = dict(zip(MEASURES, means.tolist(), strict=True))
    return Choice(RECIPES[recipe], int(week) + 1, int(levels[level]), courses, measures)
