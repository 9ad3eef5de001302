"""The general optimisers that the ACE-3 paper tried or proposed, on our coordinates."""

from collections.abc import Callable

import numpy as np
import scipy

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.newton import LIMIT, Derivatives

_MOST_RESTARTS = 20
_SETTLED = 1e-6


def search(
    optimiser: str,
    objective: Callable[[Array], Array],
    derivatives: Callable[[Array], Derivatives],
    starts: Array,
    seed: int,
) -> Array:
    """The points at which `optimiser` stops climbing `objective`, one per row."""
    size = starts.shape[1]
    bounds = [(-LIMIT, LIMIT)] * size
    if optimiser == "differential-evolution":
        evolved = scipy.optimize.differential_evolution(
            lambda columns: -objective(columns.T),
            bounds,
            strategy="rand1bin",
            recombination=0.9,
            tol=0,
            atol=1e-4,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=seed,
        )
        return evolved.x[None]

    def loss(point: Array) -> float:
        return -objective(point[None].clip(-LIMIT, LIMIT))[0]

    def loss_and_slope(point: Array) -> tuple[float, Array]:
        found = derivatives(point[None])
        return -found.value[0], -found.gradient[0]

    def once(start: Array) -> Array:
        if optimiser == "l-bfgs-b":
            options = {"ftol": 1e-14, "gtol": 1e-6}
            return scipy.optimize.minimize(
                loss_and_slope, start, jac=True, method=optimiser, bounds=bounds, options=options
            ).x
        if optimiser == "powell":
            # Given bounds, SciPy's Powell searches each whole line and can jump to a worse peak.
            return scipy.optimize.minimize(loss, start, method=optimiser, options={"ftol": 1e-10}).x
        # SciPy's own first simplex has next to no width in a coordinate that is near zero.
        simplex = start + np.vstack([np.zeros(size), np.eye(size) / 2])
        return scipy.optimize.minimize(
            loss, start, method=optimiser, options={"initial_simplex": simplex}
        ).x

    def until_settled(point: Array) -> Array:
        """Each of these methods can stall on a ridge, and a fresh start frees it."""
        for _ in range(_MOST_RESTARTS):
            before, point = point, once(point).clip(-LIMIT, LIMIT)
            if loss(before) - loss(point) < _SETTLED:
                break
        return point

    return np.array([until_settled(start) for start in starts])
