"""Students as the models see them."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stillhere.tasks.models.arrays import Array, Index, Mask

# Python's own strings, which many rows can share.
Names = NDArray[np.object_]

# No input counts for more than this many standard deviations.
_REACH = 4.0


@dataclass(frozen=True)
class Cases:
    """One row for each student at some point in a course.

    Args:
        inputs: A column for each feature, NaN where it is missing.
        starter: What each input adds to the starter model's log-odds.
        level: The log-odds expected before anything is known of the student.
        groups: A column for each way of grouping, such as by module. No name is in two columns.
        classes: The same number for those who are in one course on one date.
    """

    inputs: Array
    starter: Array
    level: Array
    groups: Names
    classes: Index

    def take(self, rows: Mask | Index) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Examples(Cases):
    """Cases whose outcome is known. Someone seen in three weeks has a third of a weight in each."""

    outcome: Array
    weight: Array


@dataclass(frozen=True)
class Scale:
    """Each input's mean and standard deviation. The latter is infinite if it never varied."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, inputs: Array) -> Self:
        known = np.isfinite(inputs)
        count, filled = known.sum(axis=0).clip(min=1), np.where(known, inputs, 0)
        centre = filled.sum(axis=0) / count
        filled -= centre
        filled *= known
        spread = np.sqrt(np.einsum("ij,ij->j", filled, filled) / count)
        centre, spread = centre.round(6), spread.round(6)
        return cls(centre, np.where(spread > 0, spread, np.inf))

    def standardised(self, inputs: Array) -> Array:
        """A missing input counts as average, and so adds nothing to a score."""
        # In place, since these arrays are the largest that the models make.
        scores = inputs - self.centre
        scores /= self.spread
        scores[np.isnan(scores)] = 0
        return scores.clip(-_REACH, _REACH, out=scores)
