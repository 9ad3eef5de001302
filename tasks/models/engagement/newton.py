"""Newton's method on many small problems at once, so that Python's overhead is paid once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stillhere.tasks.models.arrays import Array, Index, Mask

# Every coordinate is a logarithm or a log-odds. Where the likelihood has no maximum, this wall
# stops the search while the parameters are still finite and the likelihood is still accurate.
LIMIT = 16.0

_MOST_STEPS = 200
_FIRST_RADIUS, _LARGEST_RADIUS = 0.75, 4.0
_STEP = 1e-3


class Derivatives(NamedTuple):
    """A function's value, gradient and Hessian, for each of a number of points."""

    value: Array
    gradient: Array
    hessian: Array


def maximise(
    objective: Callable[[Array, Index], Derivatives], starts: Array, tolerance: float = 1e-7
) -> tuple[Array, Derivatives]:
    """Each problem's highest peak, given `starts` by start, problem and coordinate.

    `objective` takes points and the numbers of the problems that they belong to. No problem's path
    depends on the others. Only a peak that leaves some direction loose has been seen to have a
    higher one, so the other problems are spared all starts but the first.
    """
    points, best = _climb(objective, starts[0], np.arange(starts.shape[1]), tolerance)
    for others in starts[1:]:
        loose = np.flatnonzero(np.linalg.eigvalsh(-best.hessian)[:, 0] < 1)
        if loose.size:
            reached, found = _climb(objective, others[loose], loose, tolerance)
            higher = found.value > best.value[loose] + tolerance
            for kept, new in zip((points, *best), (reached, *found), strict=True):
                kept[loose[higher]] = new[higher]
    return points, best


def _climb(
    objective: Callable[[Array, Index], Derivatives],
    starts: Array,
    problems: Index,
    tolerance: float,
) -> tuple[Array, Derivatives]:
    """Climb from each row of `starts` until a full step would gain less than `tolerance`."""
    points = starts.clip(-LIMIT, LIMIT)
    active = np.arange(len(points))
    best = objective(points, problems)
    radius = np.full(len(points), _FIRST_RADIUS)
    for _ in range(_MOST_STEPS):
        gradient = best.gradient[active]
        step = _step(points[active], gradient, best.hessian[active], radius[active])
        worthwhile = (gradient * step).sum(axis=1) > 2 * tolerance
        active, step = active[worthwhile], step[worthwhile]
        if not active.size:
            break
        trial = (points[active] + step).clip(-LIMIT, LIMIT)
        found = objective(trial, problems[active])
        better = (found.value > best.value[active]) & np.isfinite(found.hessian).all(axis=(1, 2))
        points[active[better]] = trial[better]
        for kept, new in zip(best, found, strict=True):
            kept[active[better]] = new[better]
        wider = np.minimum(2 * radius[active], _LARGEST_RADIUS)
        radius[active] = np.where(better, wider, np.abs(step).max(axis=1) / 4)
    return points, best


def _step(points: Array, gradient: Array, hessian: Array, radius: Array) -> Array:
    """Newton's step, but uphill where the curvature is wrong, and short where there is none."""
    free = (np.abs(points) < LIMIT) | (points * gradient < 0)
    curvature, axes = np.linalg.eigh(hessian * free[:, :, None] * free[:, None, :])
    along = (axes * (gradient * free)[:, :, None]).sum(axis=1)
    length = along / np.maximum(np.abs(curvature), np.abs(along) / radius[:, None] + 1e-12)
    return (axes * length[:, None]).sum(axis=2) * free


def at_peak(found: Derivatives, tolerance: float = 1e-3) -> Mask:
    """Whether each point is within `tolerance` of a true maximum, not on a ridge or a plateau.

    Where parameters run off to infinity the gain vanishes too, but Newton's step stays long.
    """
    curvature, axes = np.linalg.eigh(-found.hessian)
    along = (axes * found.gradient[:, :, None]).sum(axis=1)
    step = along / np.maximum(curvature, 1e-12)
    near = (np.abs(step).max(axis=1) < 0.2) & (np.sum(along * step, axis=1) < 2 * tolerance)
    return near & (curvature[:, 0] > 1e-4)


def covariance(hessian: Array) -> Array:
    """Laplace's approximation, for one Hessian or a stack, kept finite along a flat direction."""
    curvature, axes = np.linalg.eigh(-hessian)
    return axes / np.maximum(curvature, 0.05)[..., None, :] @ axes.swapaxes(-1, -2)


def by_differences(function: Callable[[Array], Array], points: Array) -> Derivatives:
    """Central differences (Abramowitz and Stegun 25.3.23, 25.3.27), in one call of `function`."""
    count, size = points.shape
    unit, (i, j) = np.eye(size), np.triu_indices(size, 1)
    moves = _STEP * np.vstack([np.zeros(size), unit, -unit, unit[i] + unit[j], -unit[i] - unit[j]])
    values = function((points[:, None] + moves).reshape(-1, size)).reshape(count, -1)
    centre, up, down, both_up, both_down = np.split(values, np.cumsum([1, size, size, len(i)]), 1)
    straight = up + down - 2 * centre
    mixed = (both_up + both_down - 2 * centre - straight[:, i] - straight[:, j]) / 2
    hessian = straight[:, :, None] * unit
    hessian[:, i, j] = hessian[:, j, i] = mixed
    return Derivatives(centre[:, 0], (up - down) / (2 * _STEP), hessian / _STEP**2)
