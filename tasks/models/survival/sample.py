"""Withdrawal times, checked and grouped, and their Kaplan-Meier curve."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, as_numbers
from stillhere.tasks.models.survival.newton import Summit


@dataclass(frozen=True)
class Sample:
    """How many students withdrew, were censored and entered at each distinct time.

    Grouping makes a likelihood cost one term per day rather than per student, and frees every
    result from the order of the rows. Those at risk from time 0 are not among the `entered`.
    """

    times: Array
    events: Array
    censored: Array
    entered: Array

    @classmethod
    def of(
        cls,
        durations: ArrayLike,
        observed: ArrayLike = True,
        entry: ArrayLike = 0.0,
        students: ArrayLike = 1,
    ) -> Self:
        """Group one row per student, who is at risk after `entry` and up to their duration.

        A student whose duration equals their entry, such as a withdrawal at time 0, was never at
        risk and is left out. A row can stand for several `students` who are alike.
        """
        given = [np.atleast_1d(as_numbers(c)) for c in (durations, observed, entry, students)]
        try:
            columns = np.broadcast_arrays(*given)
        except ValueError as error:
            raise ValueError(
                "durations, observed and entry must be numbers, one of each per student"
            ) from error
        end, event, begin, count = (column.ravel() for column in columns)
        _refuse_first(
            {
                "the duration is missing, infinite or negative": ~(np.isfinite(end) & (end >= 0)),
                "observed is neither True nor False": (event != 0) & (event != 1),
                "the entry is missing, negative or after the duration": ~(begin >= 0)
                | (begin > end),
            }
        )
        at_risk = end > begin
        end, event, begin, count = (column[at_risk] for column in (end, event, begin, count))
        times, position = np.unique(np.append(end, begin[begin > 0]), return_inverse=True)
        ends, begins = position[: end.size], position[end.size :]
        return cls(
            times,
            events=np.bincount(ends, count * event, times.size).astype(float),
            censored=np.bincount(ends, count * (1 - event), times.size).astype(float),
            entered=np.bincount(begins, count[begin > 0], times.size).astype(float),
        )

    @property
    def size(self) -> int:
        return int(self.events.sum() + self.censored.sum())

    @property
    def event_count(self) -> int:
        return int(self.events.sum())

    @property
    def horizon(self) -> float:
        """The longest duration. Fits measure time in this unit, so the caller's does not matter."""
        return float(self.times[-1])

    @property
    def onset(self) -> float:
        """When the first student came to be at risk. The data say nothing of earlier times."""
        return 0.0 if self.at_risk[0] else float(self.times[0])

    @cached_property
    def summits(self) -> dict[object, Summit]:
        """The maxima found so far. Several families start from those of the same nested ones."""
        return {}

    @cached_property
    def relative_times(self) -> Array:
        return self.times / self.horizon

    @cached_property
    def terms(self) -> tuple[Array, Array, Array]:
        """The logarithm of each relative time, and the likelihood's powers of f and S there."""
        return np.log(self.relative_times), self.events, self.survivals

    @cached_property
    def survivals(self) -> Array:
        """The power of S(t) in the likelihood: censoring multiplies by it, late entry divides."""
        return self.censored - self.entered

    @cached_property
    def at_risk(self) -> Array:
        """Students who could have withdrawn at each time; on a tie, withdrawals come first."""
        return np.cumsum((self.events + self.survivals)[::-1])[::-1]

    def kaplan_meier(self, t: ArrayLike) -> Array:
        """The product-limit estimate of survival beyond `t` (Kaplan and Meier 1958)."""
        steps = np.cumprod(1 - self.events / np.maximum(self.at_risk, 1))
        return np.append(1.0, steps)[np.searchsorted(self.times, as_numbers(t), side="right")]

    def median_among_leavers(self) -> float | None:
        """The first time by which half of the withdrawals had happened, if there were any."""
        if not self.event_count:
            return None
        return float(self.times[np.searchsorted(self.events.cumsum(), self.event_count / 2)])


def _refuse_first(faults: dict[str, np.ndarray]) -> None:
    found = [(int(rows.argmax()), fault) for fault, rows in faults.items() if rows.any()]
    if found:
        row, fault = min(found, key=lambda item: item[0])
        raise ValueError(f"row {row}: {fault}")
