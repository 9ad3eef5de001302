"""Whether a class is so unlike those that a model learned from that its scores are in doubt.

It is judged by what each topic adds to the log-odds, so an odd input that the model hardly uses
raises no alarm.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stillhere.tasks.models.arrays import Array, Index, Mask

# A topic may move a whole class's log-odds this far beyond any training class's, and as many
# standard errors further. Half a unit turns a p_fail of 0.30 into 0.41.
_MARGIN, _STANDARD_ERRORS = 0.5, 3.0
# A topic is relied on if this share of the training classes had it, and it varied this much.
_USUAL, _WEIGHTY = 0.95, 0.25
# In a smaller class, it is no surprise if nobody has, say, a mark.
_SMALL_CLASS = 10


@dataclass(frozen=True)
class TopicRanges:
    """For each topic, the range of the training classes' mean contributions."""

    lowest: Array
    highest: Array
    spread: Array
    relied_on: Mask

    @classmethod
    def around(cls, contributions: Array, present: Mask, classes: Index) -> Self:
        """Both arrays have a row for each student and a column for each topic."""
        numbers = np.unique(classes, return_inverse=True)[1]
        means, spread = _class_means(contributions, numbers), contributions.std(axis=0)
        usual = (_class_means(present, numbers) > 0).mean(axis=0) >= _USUAL
        return cls(means.min(axis=0), means.max(axis=0), spread, usual & (spread >= _WEIGHTY))

    def far(self, contributions: Array) -> Mask:
        """The topics that move one class's scores much further than any training class's."""
        mean = contributions.mean(axis=0)
        chance = _STANDARD_ERRORS * self.spread / np.sqrt(len(contributions))
        return np.maximum(self.lowest - mean, mean - self.highest) > _MARGIN + chance

    def absent(self, present: Mask) -> Mask:
        """The topics that the model relies on and that nobody in one class has."""
        return self.relied_on & ~present.any(axis=0) & (len(present) >= _SMALL_CLASS)


def _class_means(values: Array | Mask, classes: Index) -> Array:
    totals = np.column_stack([np.bincount(classes, column) for column in values.T])
    return totals / np.bincount(classes)[:, None]
