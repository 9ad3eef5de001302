"""An additive logistic model: a broken line for each input, and an effect for each group.

Its parts add up, so each is a reason, and a term's possible results can be tried at little cost.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic

_QUANTILES = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
_SHARES = (0, 0.25, 0.5, 0.75, 1)
# Prior standard deviations, in log-odds, of the rise from one knot to the next.
_SPREAD, _SHARE_SPREAD = 0.2, 0.8


class Input(NamedTuple):
    """NaN is a value that is missing. More of a `share`, which is from 0 to 1, is never better."""

    values: Array
    is_share: bool = False


@dataclass(frozen=True)
class Curve:
    """Log-odds beside the average case. It is level beyond its first and last knots."""

    knots: list[float]
    heights: list[float]
    if_missing: float
    median: float

    def __call__(self, values: Array) -> Array:
        return np.where(
            np.isnan(values), self.if_missing, np.interp(values, self.knots, self.heights)
        )


@dataclass(frozen=True)
class Additive:
    curves: dict[str, Curve]
    effects: dict[str, float]

    @classmethod
    def fit(
        cls,
        inputs: Mapping[str, Input],
        groupings: Sequence[Grouping],
        outcome: Array,
        weights: Array,
    ) -> Self:
        """The posterior mode. One grouping, with a wide spread, serves as the intercept."""
        bases = {name: _Basis.of(each) for name, each in inputs.items() if _varies(each.values)}
        columns = [
            np.empty((len(outcome), 0)),
            *(b.columns(inputs[n].values) for n, b in bases.items()),
        ]
        design = np.hstack(columns)
        design -= (means := design.mean(axis=0))
        priors = np.hstack([np.empty((3, 0)), *(basis.prior for basis in bases.values())])
        fitted = fit_logistic(design, outcome, weights, Prior(*priors), groupings)
        ends = np.cumsum([each.shape[1] for each in columns])
        curves = {
            name: basis.curve(fitted.weights[start:end], means[start:end])
            for (name, basis), start, end in zip(bases.items(), ends, ends[1:], strict=False)
        }
        return cls(curves, fitted.effects)

    def part(self, name: str, values: Array) -> Array:
        """What an input adds. One that never varied adds nothing."""
        return self.curves[name](values) if name in self.curves else np.zeros(np.shape(values))

    def log_odds(self, inputs: Mapping[str, Input], groupings: Sequence[Grouping]) -> Array:
        parts = [self.part(name, each.values) for name, each in inputs.items()]
        return np.sum([*parts, *(each.effects(self.effects) for each in groupings)], axis=0)


class _Basis(NamedTuple):
    """A ramp from each knot to the next, so the prior is on slopes. The last marks the missing."""

    knots: Array
    median: float
    has_missing: bool
    is_share: bool

    @classmethod
    def of(cls, given: Input) -> Self:
        present = given.values[~np.isnan(given.values)]
        knots = _SHARES if given.is_share else np.quantile(present, _QUANTILES, method="lower")
        median = float(np.quantile(present, 0.5, method="lower"))
        return cls(np.unique(knots), median, len(present) < len(given.values), given.is_share)

    def columns(self, values: Array) -> Array:
        is_missing = np.isnan(values)
        ramps = np.clip((values[:, None] - self.knots[:-1]) / np.diff(self.knots), 0, 1)
        ramps[is_missing] = ramps[~is_missing].mean(axis=0)
        return np.column_stack([ramps, is_missing]) if self.has_missing else ramps

    @property
    def prior(self) -> Array:
        ramp = (0, _SHARE_SPREAD, -1) if self.is_share else (0, _SPREAD, 0)
        rows = [ramp] * (len(self.knots) - 1) + [(0, _SHARE_SPREAD, 0)] * self.has_missing
        return np.array(rows, float).reshape(-1, 3).T

    def curve(self, weights: Array, means: Array) -> Curve:
        rises, centre = weights[: len(self.knots) - 1], weights @ means
        heights = np.append(0, np.cumsum(rises)) - centre
        if_missing = rises @ means[: len(rises)] + weights[len(rises) :].sum() - centre
        return Curve(
            self.knots.tolist(), heights.round(9).tolist(), round(float(if_missing), 9), self.median
        )


def _varies(values: Array) -> bool:
    present = values[~np.isnan(values)]
    return len(present) > 0 and (len(present) < len(values) or present.min() < present.max())
