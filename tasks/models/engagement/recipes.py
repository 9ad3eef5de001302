"""From a class's daily clicks to the (x, t_x, T) that a model sees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, Index

Recipe = Literal["active_days", "clicks"]


@dataclass(frozen=True)
class ClassActivity:
    """A class after T teaching days.

    `daily` holds clicks by student and teaching day, where the last day before a break stands for
    the busiest day of that break too. `total` is each student's clicks in all, and `first_day` the
    teaching days that had passed before they enrolled. Unless the class `moves_together`, its size
    keeps changing, and how many came says nothing of a day.
    """

    daily: Index
    total: Index
    first_day: Index
    moves_together: bool = True

    @property
    def duration(self) -> int:
        return self.daily.shape[1]

    @cached_property
    def day_lengths(self) -> Array:
        """How much each day counts: 1, or less when fewer students came than on a usual day.

        Silence on a day when nobody else came says nothing about a student. The usual day is
        the one on which the median visit fell, so that no length of holiday can lower it.
        The one student added to each side keeps chance in a small class from stopping time.
        """
        if not self.moves_together:
            return np.ones(self.duration)
        came = np.count_nonzero(self.daily, axis=0)
        if not came.any():
            return np.full(self.duration, 1 / (len(self.daily) + 1))
        ordered = np.sort(came)
        usual = ordered[np.searchsorted(np.cumsum(ordered), came.sum() / 2)]
        return np.minimum(1, (came + 1) / (usual + 1))

    @property
    def mean_day_length(self) -> float:
        """What a day still to come can be expected to count."""
        return float(self.day_lengths.mean()) if self.duration else 1.0

    def histories(self, recipe: Recipe, threshold: ArrayLike = 0) -> Array:
        """x, t_x and T by student, and before that by threshold if there are several."""
        levels = np.asarray(threshold)
        found = self._active_days(levels) if recipe == "active_days" else self._clicks(levels)
        return np.array(np.broadcast_arrays(*found), dtype=float)

    def _active_days(self, levels: Index) -> tuple[Index, Array, Array]:
        """x counts active days. Time runs on the class's clock, from when each student joined."""
        clock = np.append(0, np.cumsum(self.day_lengths))
        came = np.column_stack([self.daily > 0, np.ones(len(self.daily), bool)])
        before_first_visit = came.argmax(axis=1)
        joined = clock[np.minimum(self.first_day, before_first_visit)]
        recency = np.maximum(clock[_days_above(self._best_to_come, levels)] - joined, 0)
        return _days_above(self.daily, levels), recency, clock[-1] - joined

    def _clicks(self, levels: Index) -> tuple[Array, Array, Array]:
        """The ACE-3 paper's recipe: x counts every click, and the threshold sets only t_x.

        A student with no day above it has their latest busiest day for t_x (its figure 9), and one
        who never came is given one click on the first day.
        """
        best, begun = self._best_to_come, float(self.duration > 0)
        busiest = np.sum((best == best[:, :1]) & (best > 0), axis=1)
        last = _days_above(best, levels)
        recency = np.where(last > 0, last, np.maximum(busiest, begun))
        return np.maximum(self.total, 1) * begun, recency, np.array(self.duration, dtype=float)

    @cached_property
    def _best_to_come(self) -> Index:
        """The most clicks on each day or any later one: above X up to the last active day."""
        return np.maximum.accumulate(self.daily[:, ::-1], axis=1)[:, ::-1].copy()


def _days_above(daily: Index, levels: Index) -> Index:
    """By level and student, one level at a time so that a large class needs little memory."""
    counts = [np.sum(daily > level, axis=1) for level in levels.flat]
    return np.reshape(counts, (*levels.shape, len(daily)))
