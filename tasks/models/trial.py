"""The effect of a randomised treatment, adjusted for what was known before it.

The estimator is that of Lin (2013), "Agnostic notes on regression adjustments to experimental
data": one regression per arm on covariates centred over both, whose intercepts are the arms' means.
It is consistent whether or not the outcome is linear in the covariates.
"""

from dataclasses import dataclass

import numpy as np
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
    outcome: Array, treated: Mask, chance_treated: Array, covariates: Array
) -> Effect:
    """The mean effect over everyone, with a row of ``covariates`` for each.

    Each student is weighted by the inverse of their chance of the arm that they fell in, so the
    chance may differ between students.
    """
    smaller_arm = int(min(treated.sum(), (~treated).sum()))
    if smaller_arm < 2:
        raise ValueError("Each arm needs at least two students.")
    design = np.ones((len(outcome), 1))
    if smaller_arm >= MIN_TO_ADJUST:
        design = np.column_stack([design, covariates - covariates.mean(axis=0)])
    weights = 1 / np.where(treated, chance_treated, 1 - chance_treated)
    means, variances = zip(
        *(_arm_mean(outcome[arm], design[arm], weights[arm]) for arm in (treated, ~treated)),
        strict=True,
    )
    margin = stdtrit(smaller_arm - 1, 0.975) * np.sqrt(sum(variances))
    return Effect(means[0], means[1], float(margin))


def _arm_mean(outcome: Array, design: Array, weights: Array) -> tuple[float, float]:
    """The intercept, and its HC2 variance (MacKinnon and White, 1985)."""
    root = np.sqrt(weights)
    influence = np.linalg.pinv(design * root[:, None]) * root
    coefficients = influence @ outcome
    residuals = outcome - design @ coefficients
    leverage = np.einsum("ij,ji->i", design, influence)
    variance = np.sum((influence[0] * residuals) ** 2 / np.maximum(1 - leverage, 1e-9))
    if np.isin(outcome, (0, 1)).all():
        # An arm with no event would claim to be exact. As in Agresti and Caffo (2000), count one
        # more success and one more failure, which adds this much to p(1 − p) / n.
        rate, n = outcome.mean(), len(outcome)
        padded = (n * rate + 1) / (n + 2)
        variance += (padded * (1 - padded) - rate * (1 - rate)) / n
    return float(coefficients[0]), float(variance)
