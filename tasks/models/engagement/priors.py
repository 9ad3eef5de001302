"""Priors on a model's coordinates: the unbounded, unit-free numbers in which it is fitted."""

from dataclasses import dataclass

import numpy as np

from stillhere.tasks.models.arrays import Array


@dataclass(frozen=True)
class Prior:
    """Independent normal distributions, one per coordinate. An infinite `sd` is a flat prior."""

    mean: Array
    sd: Array

    def flat(self) -> "Prior":
        """The prior under which the posterior mode is the maximum of the likelihood."""
        return Prior(self.mean, np.full_like(self.sd, np.inf))

    def log_kernel(self, points: Array) -> Array:
        """The log-density of each row of `points`, less its constant."""
        return -0.5 * np.sum(((points - self.mean) / self.sd) ** 2, axis=-1)

    @property
    def log_constant(self) -> float:
        return -float(np.sum(np.log(self.sd * np.sqrt(2 * np.pi))))
