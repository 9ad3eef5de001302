"""Whether a course's rate differs from its earlier offerings' by more than courses ordinarily do.

It is the random-effects model of a funnel plot. A course's log odds ratio against its own past is a
shift that the whole term shares, plus a change of its own, plus sampling error. The shift, and the
spread of those changes, are learnt from the other courses.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv, ndtr, softmax, xlogy

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.level import COURSE_SPREAD, MODULE_SPREAD, SEASON_SPREAD

# The spreads that are tried, in log-odds, and their log-normal prior, which a small site leans on.
_SPREADS = np.geomspace(0.03, 2, 24)[:, None]
_LOG_PRIOR = -0.5 * (np.log(_SPREADS / COURSE_SPREAD) / 0.5) ** 2
# Some courses really have changed, by about this much. They must not pass for ordinary variation.
_CHANGED_SHARE, _CHANGE = 0.05, 1.0
_ROUNDS = 6


@dataclass(frozen=True)
class Changes:
    """Each course's log odds ratio, its sampling variance, and how many offerings it rests on."""

    ratio: Array
    variance: Array
    offerings: Array

    @classmethod
    def of(
        cls, count: Array, size: Array, past_count: Array, past_size: Array, offerings: Array
    ) -> Self:
        """The ratio is the signed root of the deviance times its standard error, which is close
        to normal with a handful of events, and finite with none."""
        rate = (count + past_count + 0.5) / (size + past_size + 1)
        variance = (1 / size + 1 / past_size) / (rate * (1 - rate))
        together = _log_likelihood(count + past_count, size + past_size)
        gain = _log_likelihood(count, size) + _log_likelihood(past_count, past_size) - together
        sign = np.sign(count / size - past_count / past_size)
        return cls(sign * np.sqrt(2 * gain.clip(0) * variance), variance, offerings)

    def p_values(self) -> Array:
        """The chance of so large a rise in an unchanged course, judged by all the others.

        A fall across the term is not held against a course that has merely stayed as it was.
        That caution also stands in for the error in the shift.
        """
        variance, weight, evidence = self._fit()
        precision = _of_others(weight) + SEASON_SPREAD**-2
        shift = _of_others(weight * self.ratio) / precision
        posterior = softmax(_LOG_PRIOR + _of_others(evidence) - np.log(precision) / 2, axis=0)
        tail = ndtr((shift.clip(0) - self.ratio) / np.sqrt(variance))
        return np.asarray((posterior * tail).sum(0))

    def spread(self) -> float:
        """The standard deviation, in log-odds, of one offering about its module's level."""
        evidence = self._fit()[2].sum(1, keepdims=True)
        return float(np.exp((softmax(_LOG_PRIOR + evidence) * np.log(_SPREADS)).sum()))

    def _fit(self) -> tuple[Array, Array, Array]:
        """For each spread and course: its variance, its weight in the shift, its log-likelihood."""
        variance = self.variance + _SPREADS**2 * (1 + 1 / self.offerings)
        shift = np.median(np.append(self.ratio, 0))
        for _ in range(_ROUNDS):
            square = (self.ratio - shift) ** 2
            ordinary, changed = (
                np.log(share) - (square / total + np.log(total)) / 2
                for share, total in [
                    (1 - _CHANGED_SHARE, variance),
                    (_CHANGED_SHARE, variance + _CHANGE**2),
                ]
            )
            evidence = np.logaddexp(ordinary, changed)
            weight = np.exp(ordinary - evidence) / variance
            precision = weight.sum(1, keepdims=True) + SEASON_SPREAD**-2
            shift = (weight * self.ratio).sum(1, keepdims=True) / precision
        return variance, weight, evidence


def level_variance(spread: float, past_count: Array, past_size: Array, offerings: Array) -> Array:
    """How far, in squared log-odds, a class's rate may lie from the level that its past gives."""
    rate = (past_count + 0.5) / (past_size + 1)
    worth = past_size * rate * (1 - rate)
    learnt = worth / (1 + worth * spread**2 / offerings.clip(1))
    return spread**2 + SEASON_SPREAD**2 + 1 / (MODULE_SPREAD**-2 + learnt)


def count_interval(size: Array, mean: Array, own: Array, level: Array) -> tuple[Array, Array]:
    """A 90% interval for how many of `size` students fail, from the sums of their p and p(1 - p),
    and the variance of the level that they share."""
    share = (mean / size.clip(1)).clip(1e-6, 1 - 1e-6)
    most = share * (1 - share)
    variance = (own / size.clip(1) ** 2 + most**2 * level).clip(1e-9 * most, 0.9 * most)
    strength = most / variance - 1
    low, high = (
        size * betaincinv(share * strength, (1 - share) * strength, q) for q in (0.05, 0.95)
    )
    return np.minimum(low.round(), np.floor(mean)), np.maximum(high.round(), np.ceil(mean - 1e-9))


def _log_likelihood(count: Array, size: Array) -> Array:
    share = (count / size).clip(0, 1)
    return np.asarray(size * (xlogy(share, share) + xlogy(1 - share, 1 - share)))


def _of_others(values: Array) -> Array:
    return np.asarray(values.sum(1, keepdims=True) - values)
