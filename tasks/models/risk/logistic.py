"""A logistic regression with a prior on each weight, and random effects for groups of rows.

scikit-learn's has no prior mean, no limit on a weight's sign and no random effects.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy
from scipy import linalg, sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from stillhere.tasks.models.arrays import Array, Index

# The error that is left after a step is about that step's square.
_MOST_STEPS, _SETTLED = 100, 1e-5
# The last digits of a matrix product change with the processor and the number of threads.
_DECIMALS = 9


class Prior(NamedTuple):
    """A normal distribution for each weight. A sign of 1 or -1 confines it to that side of zero."""

    mean: Array
    spread: Array
    sign: Array


@dataclass(frozen=True)
class Grouping:
    """Each row's group, and the prior standard deviation of a group's effect."""

    names: np.ndarray
    codes: Index
    spread: float

    @classmethod
    def of(cls, groups: np.ndarray, spread: float = 0.0) -> Self:
        # A group's rows mostly come together, so only the first of each run is sorted.
        is_first = np.append(True, groups[1:] != groups[:-1])[: len(groups)]
        names, codes = np.unique(groups[is_first], return_inverse=True)
        return cls(names, codes[np.cumsum(is_first) - 1], spread)

    def effects(self, by_name: Mapping[str, float]) -> Array:
        """Each row's effect. A group that has none adds nothing."""
        return np.array([by_name.get(name, 0.0) for name in self.names.tolist()])[self.codes]


class Logistic(NamedTuple):
    """`effects` has each group's by its name, which should be in one grouping only.

    `loss` is minus the log-posterior at the mode, up to a constant.
    """

    weights: Array
    effects: dict[str, float]
    loss: float


def fit_logistic(
    inputs: Array,
    outcome: Array,
    row_weights: Array,
    prior: Prior,
    groupings: Sequence[Grouping],
    offset: Array | float = 0.0,
) -> Logistic:
    """The posterior mode, by Newton's method. An intercept is a grouping with one group.

    `outcome` is 0 or 1, or the share of ones in a row that stands for several.
    """
    cell, members = _cells(groupings)
    rows = np.arange(len(cell) + 1)
    precision = prior.spread**-2.0
    group_precision = np.concatenate([np.full(len(g.names), g.spread**-2.0) for g in groupings])

    def loss(z: Array, weights: Array, effects: Array) -> float:
        penalty = precision @ (weights - prior.mean) ** 2 + group_precision @ effects**2
        return row_weights @ (np.logaddexp(0, z) - outcome * z) + penalty / 2

    weights, effects = prior.mean.astype(float), np.zeros(len(group_precision))
    z = offset + inputs @ weights
    weighted = np.empty(inputs.shape)
    lowest = loss(z, weights, effects)
    for _ in range(_MOST_STEPS):
        p = expit(z)
        error, variance = row_weights * (p - outcome), row_weights * p * (1 - p)
        # With a root on each side, BLAS sees a symmetric product and does half of it.
        root = np.sqrt(variance)
        np.multiply(inputs, root[:, None], out=weighted)
        # There may be thousands of groups, but each meets few others. So their effects are solved
        # for sparsely, given the weights, which leaves a small problem in the weights alone.
        among = members.T @ sparse.diags_array(np.bincount(cell, variance)) @ members
        among += sparse.diags_array(group_precision)
        across = members.T @ (sparse.csc_array((root, cell, rows)) @ weighted)
        solve = splu(among.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve
        pull = solve(np.bincount(cell, error) @ members + group_precision * effects)
        per_weight = solve(across)
        hessian = weighted.T @ weighted + np.diag(precision) - across.T @ per_weight
        slope = error @ inputs + precision * (weights - prior.mean) - pull @ across
        step = _lowest_point(hessian, hessian @ weights - slope, prior.sign) - weights
        group_step = -pull - per_weight @ step
        ceiling, move = lowest * (1 + 1e-12), inputs @ step + (members @ group_step)[cell]
        while (lowest := loss(z + move, weights + step, effects + group_step)) > ceiling:
            step, group_step, move = step / 2, group_step / 2, move / 2
        weights, effects, z = weights + step, effects + group_step, z + move
        if np.abs(np.append(step, group_step)).max() < _SETTLED:
            break
    names = [name for grouping in groupings for name in grouping.names.tolist()]
    named = zip(names, effects.round(_DECIMALS).tolist(), strict=True)
    return Logistic(weights.round(_DECIMALS), dict(named), float(lowest))


def _cells(groupings: Sequence[Grouping]) -> tuple[Index, sparse.csr_array]:
    """Neighbouring rows that share all their groups are a cell, and are summed only once.

    Gives each row's cell, and a column for each group with a 1 in the cells that belong to it.
    """
    codes = np.array([each.codes for each in groupings])
    is_first = np.diff(codes, prepend=-1).any(axis=0)
    blocks = [sparse.eye_array(len(g.names), format="csr")[g.codes[is_first]] for g in groupings]
    return np.cumsum(is_first) - 1, sparse.hstack(blocks, format="csr")


def _lowest_point(hessian: Array, target: Array, sign: Array) -> Array:
    """The x of the given signs that minimises x·Hx / 2 - target·x."""
    # With the signed ones last, the triangular factor's corner is a problem in them alone.
    order, free = np.argsort(sign != 0, kind="stable"), np.count_nonzero(sign == 0)
    root = linalg.cholesky(hessian[np.ix_(order, order)])
    wanted = linalg.solve_triangular(root, target[order], trans="T")
    if free < len(sign):
        corner = root[free:, free:] * sign[order[free:]]
        wanted[free:] = corner @ scipy.optimize.nnls(corner, wanted[free:])[0]
    return linalg.solve_triangular(root, wanted)[np.argsort(order)]
