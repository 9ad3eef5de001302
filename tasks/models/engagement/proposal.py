"""A stand-in for a posterior that is easy to draw from and whose density is known exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, softmax, stdtrit

from stillhere.tasks.models.arrays import Array, Index
from stillhere.tasks.models.engagement import newton
from stillhere.tasks.models.engagement.priors import Prior

# Both make the tails heavier than the posterior's, so that no importance weight can be huge.
_FREEDOM, _TEMPER = 7.0, 0.75
_LOG_T_PEAK = -betaln(0.5, _FREEDOM / 2) - np.log(_FREEDOM) / 2
_NEAR_MODE = np.array([-4.5, -2.5, -1.2, 0, 1.2, 2.5, 4.5])
_ACROSS_PRIOR = np.linspace(-4, 4, 17)
_SLICES_PER_KNOT = 8


class Variates(NamedTuple):
    """Rows of a cube, with all but the first column turned into t variates."""

    first: Array
    others: Array
    log_density: Array

    @classmethod
    def of(cls, cube: Array) -> "Variates":
        others = stdtrit(_FREEDOM, cube[:, 1:])
        each = _LOG_T_PEAK - (_FREEDOM + 1) / 2 * np.log1p(others**2 / _FREEDOM)
        return cls(cube[:, 0], others, each.sum(axis=1))


@dataclass(frozen=True)
class Proposal:
    """Laplace's approximation, made slice by slice along the loosest coordinate.

    The posterior is close to normal in every direction but one, in which it can bend, trail off or
    have a second peak (compare Tierney and Kadane 1986, section 4). `order` lists the coordinates
    from the loosest. Slice k of the first lies between `edges[k]` and `edges[k + 1]` and has
    probability `shares[k]`. In it, the others are `centres[k]` + `roots[k]` · t variates.
    """

    order: Index
    edges: Array
    shares: Array
    centres: Array
    roots: Array

    @classmethod
    def around(
        cls,
        modes: Array,
        hessians: Array,
        derivatives: Callable[[Array, Index], newton.Derivatives],
        prior: Prior,
    ) -> list["Proposal"]:
        """One for each of several posteriors, looking as far afield as `prior` reaches.

        `derivatives` gives those of the log-posteriors, from points and their posteriors' numbers.
        """
        covariances = newton.covariance(hessians)
        orders = np.argsort(-covariances.diagonal(axis1=1, axis2=2), kind="stable")
        knots, starts = zip(*map(partial(_knots, prior), modes, covariances, orders), strict=True)
        owner = np.repeat(np.arange(len(modes)), [len(each) for each in knots])
        along = np.concatenate(knots)

        def in_slice(others: Array, which: Index) -> newton.Derivatives:
            order, rows = orders[owner[which]], np.arange(len(which))[:, None]
            points = np.empty(order.shape)
            points[rows, order] = np.column_stack([along[which], others])
            found, rest = derivatives(points, owner[which]), order[:, 1:]
            curvature = found.hessian[rows[:, None], rest[:, :, None], rest[:, None]]
            return newton.Derivatives(found.value, found.gradient[rows, rest], curvature)

        centres, found = newton.maximise(in_slice, np.vstack(starts)[None], tolerance=0.02)
        roots = np.linalg.cholesky(newton.covariance(found.hessian))
        heights = found.value + np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        ends = np.flatnonzero(np.diff(owner)) + 1
        by_owner = (np.split(each, ends) for each in (centres, roots, heights))
        return list(map(cls._through, orders, knots, *by_owner))

    @classmethod
    def _through(
        cls, order: Index, knots: Array, centres: Array, roots: Array, heights: Array
    ) -> "Proposal":
        # Between two knots, each slice is a linear blend of them.
        numbers = np.arange(len(knots))
        places = np.linspace(0, numbers[-1], numbers[-1] * _SLICES_PER_KNOT + 1)
        edges, middles = np.interp(places, numbers, knots), (places[1:] + places[:-1]) / 2
        blend = np.maximum(0, 1 - np.abs(middles[:, None] - numbers))
        shares = softmax(_TEMPER * (blend @ heights)) * np.diff(edges)
        blended = np.einsum("sk,kij->sij", blend, roots)
        return cls(order, edges, shares / shares.sum(), blend @ centres, blended)

    def draw(self, cube: Array) -> tuple[Array, Array]:
        """The points that rows of uniform numbers map to, and the log-density at each."""
        return self.place(Variates.of(cube))

    def place(self, variates: Variates) -> tuple[Array, Array]:
        """As `draw`, for a cube that many proposals share."""
        reached, log_densities, back = self._tables
        along = np.interp(variates.first, reached, self.edges)
        k = self.edges[1:-1].searchsorted(along)
        others = self.centres[k] + (self.roots[k] * variates.others[:, None]).sum(axis=2)
        points = np.concatenate([along[:, None], others], axis=1)[:, back]
        return points, log_densities[k] + variates.log_density

    @cached_property
    def _tables(self) -> tuple[Array, Array, Index]:
        log_volumes = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        # A slice with no share is never drawn from.
        with np.errstate(divide="ignore", invalid="ignore"):
            log_densities = np.log(self.shares / np.diff(self.edges)) - log_volumes
        return np.append(0, np.cumsum(self.shares)), log_densities, np.argsort(self.order)


def _knots(prior: Prior, mode: Array, covariance: Array, order: Index) -> tuple[Array, Array]:
    """Places along the loosest coordinate, and a guess at the others' best values at each."""
    axis, rest = order[0], order[1:]
    sd = np.sqrt(covariance[axis, axis])
    near, far = mode[axis] + sd * _NEAR_MODE, prior.mean[axis] + prior.sd[axis] * _ACROSS_PRIOR
    knots = np.unique(np.append(near, far).clip(-newton.LIMIT, newton.LIMIT))
    lean = ((knots - mode[axis]) / sd).clip(-3, 3)[:, None] * covariance[axis, rest] / sd
    return knots, mode[rest] + lean
