"""Proportional hazards within classes: who withdraws, given how many do.

Each class keeps a hazard of its own, as in a stratified Cox model with Breslow's ties. So the
weights compare classmates only, and carry over between courses whose rates differ.
`classes` numbers each row's class from 0.
"""

import numpy as np
import scipy

from stillhere.tasks.models.arrays import Array

# The prior's standard deviation for a weight, per standard deviation of its covariate.
PRIOR_SPREAD = 0.1
_SHARING_STEPS = 50


def fit_weights(
    covariates: Array, withdrew: Array, classes: np.ndarray, signs: np.ndarray
) -> Array:
    """The most probable log hazard ratios, each of its sign, or of either where that is 0.

    With few withdrawals the prior keeps them near 0.
    """
    x = _centred(covariates, classes)
    scale = np.sqrt((x * x).sum(axis=0) / np.isfinite(covariates).sum(axis=0).clip(min=1))
    scale[scale < 1e-9] = np.inf
    x /= scale
    totals = np.bincount(classes, withdrew)

    def objective(weights: Array) -> tuple[float, Array]:
        shares = _shares(np.einsum("ij,j->i", x, weights), classes)
        loss = weights @ weights / (2 * PRIOR_SPREAD**2) - np.log(shares[withdrew > 0]).sum()
        # einsum, because BLAS may sum in an order that depends on the number of threads.
        slope = np.einsum("ij,i->j", x, totals[classes] * shares - withdrew)
        return loss, slope + weights / PRIOR_SPREAD**2

    bounds = scipy.optimize.Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    found = scipy.optimize.minimize(
        objective, np.zeros(scale.size), jac=True, method="L-BFGS-B", bounds=bounds
    )
    return found.x / scale


def probabilities(covariates: Array, weights: Array, classes: np.ndarray, chances: Array) -> Array:
    """Each student's chance, 1 - exp(-relative risk × hazard), averaging to their class's."""
    shares = _shares(np.einsum("ij,j->i", _centred(covariates, classes), weights), classes)
    expected = chances * np.bincount(classes)
    # Newton's method on a concave function from below, so it climbs to the root without overshoot.
    hazards = np.zeros(chances.size)
    for _ in range(_SHARING_STEPS):
        gone = -np.expm1(-hazards[classes] * shares)
        slope = np.bincount(classes, shares * (1 - gone))
        hazards += (expected - np.bincount(classes, gone)) / np.maximum(slope, 1e-300)
    return -np.expm1(-hazards[classes] * shares)


def _centred(covariates: Array, classes: np.ndarray) -> Array:
    """Each value less its class's mean. A missing one counts as that mean."""
    known = np.isfinite(covariates)
    values = np.where(known, covariates, 0.0)
    sums, counts = (np.array([np.bincount(classes, c) for c in a.T]) for a in (values, known))
    return np.where(known, values - (sums / np.maximum(counts, 1)).T[classes], 0.0)


def _shares(scores: Array, classes: np.ndarray) -> Array:
    """Each student's share of their class's hazard."""
    risks = np.exp(scores.clip(-30, 30))
    return risks / np.bincount(classes, risks)[classes]
