"""The effect of a randomised treatment, adjusted for what was known before it.

The estimator is that of Lin (2013), "Agnostic notes on regression adjustments to experimental
data": one regression per arm on covariates centred over both, whose intercepts are the arms' means.
It is consistent whether or not the outcome is linear in the covariates.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from stillhere.tasks.models.arrays import Array, Mask

# With fewer students in an arm, fitting slopes adds more noise than it takes away.
MIN_TO_ADJUST = 30


@dataclass(frozen=True)
class Effect:
    treated_mean: float
    control_mean: float
    margin: float  # Half the width of the 95% interval.

    @property
    def estimate(self) -> float:
        return self.treated_mean - self.control_mean

    @property
    def low(self) -> float:
        return self.estimate - self.margin

    @property
    def high(self) -> float:
        return self.estimate + self.margin


def estimate_effect(
    outcome: Array,
    treated: Mask,
    chance_treated: Array,
    covariates: Array,
    students: NDArray[np.integer] | None = None,
) -> Effect:
    """The mean effect over all rows, each with a row of ``covariates``.

    Each row is weighted by the inverse of its chance of the arm that it fell in, so the chance may
    differ between rows. Where a student has several rows, ``students`` numbers them from 0 or 1,
    and their errors are summed before they are squared (Liang and Zeger, 1986).
    """
    students = np.arange(len(outcome)) if students is None else students
    arms = treated, ~treated
    smaller_arm = min(len(np.unique(students[arm])) for arm in arms)
    if smaller_arm < 2:
        raise ValueError("Each arm needs at least two students.")
    design = np.ones((len(outcome), 1))
    if smaller_arm >= MIN_TO_ADJUST:
        design = np.column_stack([design, covariates - covariates.mean(axis=0)])
    weights = 1 / np.where(treated, chance_treated, 1 - chance_treated)
    means, errors = [], np.zeros(len(outcome))
    for arm, sign in zip(arms, (1, -1), strict=True):
        mean, own_errors = _arm_mean(outcome[arm], design[arm], weights[arm])
        means.append(mean)
        errors[arm] = sign * own_errors
    variance = np.sum(np.bincount(students, errors) ** 2) + sum(_padding(outcome[a]) for a in arms)
    return Effect(means[0], means[1], float(stdtrit(smaller_arm - 1, 0.975) * np.sqrt(variance)))


def _arm_mean(outcome: Array, design: Array, weights: Array) -> tuple[float, Array]:
    """The intercept, and each row's part in its error, as in HC2 (MacKinnon and White, 1985)."""
    root = np.sqrt(weights)
    influence = np.linalg.pinv(design * root[:, None]) * root
    coefficients = influence @ outcome
    residuals = outcome - design @ coefficients
    leverage = np.einsum("ij,ji->i", design, influence)
    return float(coefficients[0]), influence[0] * residuals / np.maximum(1 - leverage, 1e-9) ** 0.5


def _padding(outcome: Array) -> float:
    """An arm with no event would claim to be exact. As in Agresti and Caffo (2000), count one more
    success and one more failure, which adds this much to p(1 − p) / n."""
    if not np.isin(outcome, (0, 1)).all():
        return 0
    rate, n = outcome.mean(), len(outcome)
    padded = (n * rate + 1) / (n + 2)
    return float(padded * (1 - padded) - rate * (1 - rate)) / n
