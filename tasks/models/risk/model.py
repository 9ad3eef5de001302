"""The pass-or-fail model: a random forest grown on what a logistic regression leaves unexplained.

A forest alone follows a smooth trend in coarse steps, and learns each past course by heart. So the
regression takes the trend and the differences between courses, and the trees take the interactions.
"""

import hashlib
import io
from dataclasses import dataclass, fields, replace
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor

from stillhere.tasks.models.arrays import Array, Index, Mask
from stillhere.tasks.models.risk.drift import InputRanges
from stillhere.tasks.models.risk.logistic import Grouping, fit_logistic
from stillhere.tasks.models.risk.trees import Trees

Names = NDArray[np.str_]

# Prior standard deviations, in log-odds: of the weight of one standard deviation of an input,
# and of how far a module, a time of year and a single course lie from the rest.
WEIGHT_SPREAD = 0.1
MODULE_SPREAD = 0.4
SEASON_SPREAD = 0.15
COURSE_SPREAD = 0.15
SLOPE_SPREAD = 0.3
# No input counts for more than this many standard deviations.
REACH = 5.0
ROWS_PER_TREE = 15_000


@dataclass(frozen=True)
class Cases:
    """Students at some point in a course. A missing input is NaN."""

    inputs: Array
    module: Names
    season: Names


@dataclass(frozen=True)
class Examples(Cases):
    """Cases whose outcome is known. Someone seen in three weeks has a third of a weight in each."""

    course: Names
    snapshot: Index
    failed: Array
    weight: Array

    def take(self, rows: Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class RiskModel:
    centre: Array
    scale: Array
    lowest: Array
    highest: Array
    weights: Array
    modules: Names
    module_effects: Array
    seasons: Names
    season_effects: Array
    intercept: float
    slope: float
    trees: Trees
    ranges: InputRanges

    @classmethod
    def fit(cls, examples: Examples, signs: Array, *, trees: int, leaf: int, seed: int) -> Self:
        """`signs` says whether each input can only raise the risk (1), lower it (-1) or both."""
        known = np.ma.masked_invalid(examples.inputs)
        centre, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        # An input that never varied says nothing, whatever value it takes later.
        scale = np.where(spread > 1e-9, spread, np.inf)
        standardised = (examples.inputs - centre) / scale
        inputs = np.nan_to_num(standardised).clip(-REACH, REACH)

        modules, by_module = _grouping(examples.module, MODULE_SPREAD)
        seasons, by_season = _grouping(examples.season, SEASON_SPREAD)
        _, by_course = _grouping(examples.course, COURSE_SPREAD)
        groupings = [by_module, by_season, by_course]
        trend = fit_logistic(
            inputs, examples.failed, examples.weight, signs, WEIGHT_SPREAD, groupings
        )

        # One Newton step on the log-odds, as in LogitBoost, with its floor on the variance.
        p = expit(trend.log_odds)
        variance = (p * (1 - p)).clip(min=0.02)
        grown = ExtraTreesRegressor(
            trees,
            min_samples_leaf=leaf,
            max_features=0.25,
            bootstrap=True,
            max_samples=min(len(p) // 2, ROWS_PER_TREE),
            random_state=seed,
        ).fit(inputs, (examples.failed - p) / variance, sample_weight=variance * examples.weight)
        return cls(
            centre,
            scale,
            inputs.min(axis=0),
            inputs.max(axis=0),
            trend.weights,
            modules,
            trend.effects[0],
            seasons,
            trend.effects[1],
            trend.intercept,
            1.0,
            Trees.of(grown),
            InputRanges.around(standardised, examples.snapshot),
        )

    def calibrated(self, slope: float, examples: Examples) -> Self:
        """Stretch the log-odds, keeping the expected failures among `examples` at their count."""
        stretched = replace(self, slope=slope)
        log_odds = stretched.log_odds(examples)
        shift = brentq(
            lambda by: (examples.weight * (expit(log_odds + by) - examples.failed)).sum(), -50, 50
        )
        return replace(stretched, intercept=self.intercept + shift)

    def drifted(self, cases: Cases, snapshot: Index) -> Mask:
        """For each snapshot and input, whether the class is unlike all that were trained on."""
        return self.ranges.drifted(self._standardised(cases), snapshot)

    def explain(self, cases: Cases) -> tuple[Array, Array]:
        """Each case's log-odds of failing, and what each input adds to a typical student's."""
        inputs = np.nan_to_num(self._standardised(cases)).clip(self.lowest, self.highest)
        contributions = self.slope * (inputs * self.weights + self.trees.contributions(inputs))
        typical = self.intercept + self.slope * (
            self.trees.baseline
            + _effects(cases.module, self.modules, self.module_effects)
            + _effects(cases.season, self.seasons, self.season_effects)
        )
        return typical + contributions.sum(axis=1), contributions

    def log_odds(self, cases: Cases) -> Array:
        return self.explain(cases)[0]

    def digest(self) -> str:
        """The same for two forests only if they give the same scores."""
        digest = hashlib.sha256()
        for array in self._arrays().values():
            digest.update(np.asarray(array).tobytes())
        return digest.hexdigest()

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **self._arrays())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Raises ValueError for anything but an intact forest. Nothing is unpickled."""
        try:
            with np.load(io.BytesIO(stored), allow_pickle=False) as file:
                arrays = {name: file[name][()] for name in file}
            trees = Trees(*(arrays.pop(field.name) for field in fields(Trees)))
            ranges = InputRanges(*(arrays.pop(field.name) for field in fields(InputRanges)))
            forest = cls(**arrays, trees=trees, ranges=ranges)
        except (BadZipFile, EOFError, KeyError, TypeError) as error:
            raise ValueError("these bytes are not a forest") from error
        forest.trees.check(len(forest.weights))
        return forest

    def _standardised(self, cases: Cases) -> Array:
        return (cases.inputs - self.centre) / self.scale

    def _arrays(self) -> dict[str, Any]:
        arrays = vars(self) | vars(self.trees) | vars(self.ranges)
        del arrays["trees"], arrays["ranges"]
        return arrays


def calibration_slope(log_odds: Array, failed: Array, weight: Array) -> float:
    """Platt's slope for held-out predictions, under a prior centred on 1.

    His intercept is fitted and dropped: it is one term's luck, which the next will not share.
    """
    centred = log_odds - log_odds.mean()
    extra = fit_logistic(centred[:, None], failed, weight, np.zeros(1), SLOPE_SPREAD, [], centred)
    # A slope of zero or less would erase or reverse the ranking.
    return max(1 + float(extra.weights[0]), 0.05)


def _grouping(names: Names, spread: float) -> tuple[Names, Grouping]:
    distinct, codes = np.unique(names, return_inverse=True)
    return distinct, Grouping(codes, len(distinct), spread)


def _effects(names: Names, known: Names, effects: Array) -> Array:
    """Each name's effect, or zero for a name that training never saw."""
    position = np.searchsorted(known, names).clip(max=len(known) - 1)
    return np.where(known[position] == names, effects[position], 0)
