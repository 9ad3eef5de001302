"""Damped Newton ascent inside a box.

These likelihoods have long, flat, curved ridges that end on a bound. SciPy's bounded optimisers
either ignore the Hessian, and stop early on a ridge, or spend many times the likelihood's cost on
each step.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.compiled import compiled

Derivatives = tuple[float, Array, Array]

_TOLERANCE = 1e-6
_LEAST_DAMPING, _MOST_DAMPING = 1e-6, 1e15


class Summit(NamedTuple):
    point: Array
    value: float
    converged: bool


def climb(
    derivatives: Callable[[Array], Derivatives], start: Array, low: Array, high: Array, steps: int
) -> Summit:
    """The highest point that `steps` steps reach from `start`."""
    point = start
    value, gradient, hessian = derivatives(point)
    if not math.isfinite(value):
        return Summit(point, -math.inf, False)
    damping = 1.0
    for _ in range(steps):
        trial, promised, damping = _step(point, gradient, hessian, low, high, damping)
        if damping >= _MOST_DAMPING:
            break
        if promised < _TOLERANCE:
            # A small promise marks a maximum only if it is not the damping that made it small.
            if damping < 1e-3:
                return Summit(point, value, True)
            damping /= 16
            continue
        reached = derivatives(trial)
        if not reached[0] > value:
            # A straight step leaves a curved ridge by its side; a second one climbs back onto it.
            trial = _step(trial, reached[1], reached[2], low, high, max(10 * damping, 1.0))[0]
            reached = derivatives(trial)
        gain = reached[0] - value
        if 0 < gain < math.inf:
            point, (value, gradient, hessian) = trial, reached
            if gain > promised / 4:
                damping = max(damping / 4, _LEAST_DAMPING)
        else:
            damping *= 8
    return Summit(point, value, False)


@compiled
def _step(
    point: Array, gradient: Array, hessian: Array, low: Array, high: Array, damping: float
) -> tuple[Array, float, float]:
    """A Levenberg-Marquardt step, the gain that it promises, and the damping that it needed."""
    size = point.size
    trial, system = np.zeros(size), np.zeros((size, size + 1))
    while damping < _MOST_DAMPING:
        for i in range(size):
            for j in range(size):
                system[i, j] = -hessian[i, j]
            # A coordinate that presses on its bound is damped to a standstill.
            held = point[i] <= low[i] if gradient[i] < 0 else point[i] >= high[i]
            system[i, i] += 1e100 if held else damping
            system[i, size] = gradient[i]
        if _solve_if_positive_definite(system):
            break
        damping *= 4
    promised = 0.0
    for i in range(size):
        trial[i] = min(max(point[i] + system[i, size], low[i]), high[i])
        promised += gradient[i] * system[i, size] / 2
    if damping >= _MOST_DAMPING or not math.isfinite(promised):
        return point, 0.0, _MOST_DAMPING
    return trial, promised, damping


@compiled
def _solve_if_positive_definite(system: Array) -> bool:
    """Gauss-Jordan in place on [A | b]. Numba takes seconds to compile `np.linalg`."""
    size = len(system)
    for i in range(size):
        pivot = system[i, i]
        if not 0 < pivot < math.inf:
            return False
        for k in range(i, size + 1):
            system[i, k] /= pivot
        for j in range(size):
            factor = system[j, i] if j != i else 0.0
            for k in range(i, size + 1):
                system[j, k] -= factor * system[i, k]
    return True
