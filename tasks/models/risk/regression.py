"""The starter model refined on a site's own students."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk.cases import Cases, Examples, Scale
from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic

# How far a site's weight may lie from the starter's, in log-odds per standard deviation of the
# input, and from zero where the starter does not know the input.
_SPREAD, _NEW_INPUT_SPREAD = 0.08, 0.2
# A few students are one course, whose quirks the next will not share. So the spreads reach half
# of their size only with this many.
_HALF_TRUSTED = 800


@dataclass(frozen=True)
class Regression:
    """Corrections to the starter's weights, and an effect for each group that training met."""

    scale: Scale
    corrections: Array
    groups: NDArray[np.str_]
    effects: Array

    @classmethod
    def fit(
        cls, examples: Examples, signs: Array, is_new: Mask, group_spreads: Sequence[float]
    ) -> Self:
        """`signs` says whether each input can only raise the risk (1), lower it (-1) or both."""
        scale = Scale.of(examples.inputs)
        inputs, students = scale.standardised(examples.inputs), examples.weight.sum()
        # The starter's weights differ with what a class has, so their average is what a
        # correction may cancel but not reverse.
        usual = np.einsum("ij,ij->j", inputs, examples.starter)
        usual /= np.einsum("ij,ij->j", inputs, inputs).clip(min=1)
        usual = np.where(usual * signs < 0, 0, usual)
        trust = students / (students + _HALF_TRUSTED)
        found = fit_logistic(
            inputs,
            examples.outcome,
            examples.weight,
            Prior(usual, trust * np.where(is_new, _NEW_INPUT_SPREAD, _SPREAD), signs),
            [Grouping.of(*each) for each in zip(examples.groups.T, group_spreads, strict=True)],
            examples.level + examples.starter.sum(axis=1) - inputs @ usual,
        )
        names, effects = zip(*sorted(found.effects.items()), strict=True)
        return cls(scale, (found.weights - usual).round(9), np.array(names), np.array(effects))

    def base(self, cases: Cases) -> Array:
        """The part of the log-odds that classmates share. A group never met adds nothing."""
        effects = dict(zip(self.groups.tolist(), self.effects, strict=True))
        return cases.level + sum(Grouping.of(names).effects(effects) for names in cases.groups.T)

    def contributions(self, cases: Cases, standardised: Array) -> Array:
        """What each input adds to each case's log-odds, given the inputs on this `scale`."""
        return cases.starter + standardised * self.corrections

    def log_odds(self, cases: Cases) -> Array:
        added = self.contributions(cases, self.scale.standardised(cases.inputs))
        return self.base(cases) + added.sum(axis=1)
