"""Whether a class looks like the classes that a forest learned from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stillhere.tasks.models.arrays import Array, Index, Mask

# A class's mean may lie this many standard deviations beyond every training class's, and as many
# standard errors further, before it has drifted.
MARGIN = 0.5
STANDARD_ERRORS = 3.0
# An input is expected of every class if this share of the training classes had it.
USUAL = 0.95


@dataclass(frozen=True)
class InputRanges:
    """For each standardised input, the range of the training classes' means."""

    lowest_mean: Array
    highest_mean: Array
    expected: Mask

    @classmethod
    def around(cls, inputs: Array, classes: Index) -> Self:
        means, counts = _class_means(inputs, np.unique(classes, return_inverse=True)[1])
        return cls(means.min(axis=0), means.max(axis=0), (counts > 0).mean(axis=0) >= USUAL)

    def drifted(self, inputs: Array, classes: Index) -> Mask:
        """For each class and input, whether it is out of range, or absent though expected."""
        means, counts = _class_means(inputs, classes)
        beyond = np.maximum(self.lowest_mean - means, means - self.highest_mean)
        far = beyond > MARGIN + STANDARD_ERRORS / np.sqrt(counts.clip(min=1))
        # In a class of a few, it is no surprise if nobody has some input, such as a mark.
        absent = self.expected & (counts == 0) & (np.bincount(classes)[:, None] >= 10)
        return far | absent


def _class_means(inputs: Array, classes: Index) -> tuple[Array, Array]:
    """The mean of the values present, or zero, and how many there are."""
    totals, counts = (
        np.column_stack([np.bincount(classes, column) for column in values.T])
        for values in (np.nan_to_num(inputs), ~np.isnan(inputs))
    )
    return totals / counts.clip(min=1), counts.astype(float)
