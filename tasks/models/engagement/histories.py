"""What the engagement models see of a student: frequency x, recency t_x and duration T."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, Index, Mask, as_numbers


def checked(x: ArrayLike, t_x: ArrayLike, T: ArrayLike) -> Array:
    """The three arguments broadcast and stacked, unless some row is impossible."""
    rows = np.array(np.broadcast_arrays(*(as_numbers(each) for each in (x, t_x, T))))
    possible = (np.isfinite(rows) & (rows >= 0)).all(axis=0) & (rows[1] <= rows[2])
    require(possible, rows, "each must be a number from 0 up, with t_x at most T")
    return rows


def require(possible: Mask, rows: Array, rule: str) -> None:
    """Name the first of `rows` that is not `possible`, and the `rule` that it breaks."""
    if not possible.all():
        row = int(np.argmin(possible))
        x, t_x, T = rows.reshape(3, -1)[:, row]
        raise ValueError(f"row {row} is impossible (x = {x:g}, t_x = {t_x:g}, T = {T:g}): {rule}")


@dataclass(frozen=True)
class Histories:
    """The students of one or more classes, with identical histories merged.

    `rows` holds x, t_x, T and the number of students, sorted, so that no sum depends on the order
    in which the students came. Class k has the columns from `edges[k]` to `edges[k + 1]`, and
    student i is in column `position[i]`.
    """

    rows: Array
    edges: Index
    position: Index

    @classmethod
    def of(cls, x: ArrayLike, t_x: ArrayLike, T: ArrayLike, classes: ArrayLike = 0) -> "Histories":
        """`classes` gives each student's class, numbered from 0 with none skipped."""
        given = checked(x, t_x, T)
        if not given.size:
            raise ValueError("there is no student to fit a model to")
        keys = np.vstack([np.broadcast_to(classes, given.shape[1:]).ravel(), given.reshape(3, -1)])
        order = np.lexsort(keys[::-1])
        keys = keys[:, order]
        new = np.concatenate([[True], (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
        position = np.empty_like(order)
        position[order] = np.cumsum(new) - 1
        distinct = keys[:, new]
        edges = np.searchsorted(distinct[0], np.arange(distinct[0, -1] + 2))
        rows = np.ascontiguousarray(np.vstack([distinct[1:], np.bincount(position)]))
        return cls(rows, edges, position)

    @property
    def horizons(self) -> Array:
        """Each class's longest T. Fits measure time in it, so the user's unit cannot matter."""
        longest = np.maximum.reduceat(self.rows[2], self.edges[:-1])
        return np.where(longest > 0, longest, 1.0)

    def mean(self, values: Array) -> Array:
        """Each class's mean over its students, of one value per column."""
        weights, first = self.rows[3], self.edges[:-1]
        return np.add.reduceat(weights * values, first) / np.add.reduceat(weights, first)
