"""A stand-in for a posterior that is easy to draw from and whose density is known exactly."""

from collections.abc import Callable
from dataclasses import dataclass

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
        mode: Array,
        hessian: Array,
        derivatives: Callable[[Array], newton.Derivatives],
        prior: Prior,
    ) -> "Proposal":
        """From the log-posterior's `derivatives`, looking as far afield as `prior` reaches."""
        covariance = newton.covariance(hessian)
        order = np.argsort(-covariance.diagonal(), kind="stable")
        axis, rest, back = order[0], order[1:], np.argsort(order)
        sd = np.sqrt(covariance[axis, axis])
        near, far = mode[axis] + sd * _NEAR_MODE, prior.mean[axis] + prior.sd[axis] * _ACROSS_PRIOR
        knots = np.unique(np.append(near, far).clip(-newton.LIMIT, newton.LIMIT))

        def in_slice(others: Array, which: Index) -> newton.Derivatives:
            found = derivatives(np.column_stack([knots[which], others])[:, back])
            curvature = found.hessian[:, rest][:, :, rest]
            return newton.Derivatives(found.value, found.gradient[:, rest], curvature)

        lean = ((knots - mode[axis]) / sd).clip(-3, 3)[:, None] * covariance[axis, rest] / sd
        centres, found = newton.maximise(in_slice, (mode[rest] + lean)[None], tolerance=0.02)
        roots = np.linalg.cholesky(newton.covariance(found.hessian))
        heights = found.value + np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)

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
        along = np.interp(cube[:, 0], np.append(0, np.cumsum(self.shares)), self.edges)
        k = np.searchsorted(self.edges[1:-1], along)
        variates, roots = stdtrit(_FREEDOM, cube[:, 1:]), self.roots[k]
        others = self.centres[k] + np.sum(roots * variates[:, None], axis=2)
        each = _LOG_T_PEAK - (_FREEDOM + 1) / 2 * np.log1p(variates**2 / _FREEDOM)
        each -= np.log(roots.diagonal(axis1=1, axis2=2))
        density = np.log(self.shares[k] / (self.edges[k + 1] - self.edges[k])) + each.sum(axis=1)
        return np.column_stack([along, others])[:, np.argsort(self.order)], density
