"""The interface that every engagement model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, Mask, as_numbers
from stillhere.tasks.models.engagement.fitting import Fit, Likelihood, Method, Optimiser, estimate
from stillhere.tasks.models.engagement.histories import Histories, checked
from stillhere.tasks.models.engagement.priors import Prior

Parameter = float | Array


@dataclass(frozen=True)
class EngagementModel(ABC):
    """Students are active at their own rates until, unseen, they leave for good.

    The methods take each student's history: `x`, the number of events; `t_x`, the time of the last
    one, or 0; and `T`, the time for which the student has been watched. Times are numbers in any
    one unit. Arguments and parameters are scalars or arrays, and broadcast together.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            value = as_numbers(getattr(self, field.name))
            if not ((value > 0) & (value < np.inf)).all():
                raise ValueError(f"{field.name} must be a positive number")
            object.__setattr__(self, field.name, value if value.ndim else float(value))

    @abstractmethod
    def evaluate(self, x: Array, t_x: Array, T: Array) -> tuple[Array, Array]:
        """The log-likelihood and P(alive) together, of histories already checked."""

    @abstractmethod
    def _expected_if_alive(self, t: Array, x: Array, T: Array) -> Array:
        """The expected events in (T, T + t] of a student who is still here at T."""

    @abstractmethod
    def _draw(self, T: Array, rng: np.random.Generator) -> tuple[Array, Array, Mask]:
        """x, t_x and whether each student is still here at T."""

    @classmethod
    @abstractmethod
    def _likelihood(cls, histories: Histories) -> Likelihood[Self]: ...

    def log_likelihood(self, x: ArrayLike, t_x: ArrayLike, T: ArrayLike) -> Array:
        """One value per student."""
        return self.evaluate(*checked(x, t_x, T))[0]

    def p_alive(self, x: ArrayLike, t_x: ArrayLike, T: ArrayLike) -> Array:
        """The probability that each student is still here at T."""
        return self.evaluate(*checked(x, t_x, T))[1]

    def expected_count(self, t: ArrayLike, x: ArrayLike, t_x: ArrayLike, T: ArrayLike) -> Array:
        """Each student's expected events in the next `t` units of time."""
        ahead, rows = as_numbers(t), checked(x, t_x, T)
        if not ((ahead >= 0) & (ahead < np.inf)).all():
            raise ValueError("the time ahead must be a number from 0 up")
        return self.evaluate(*rows)[1] * self._expected_if_alive(ahead, rows[0], rows[2])

    def expected_cumulative(self, times: ArrayLike, joined: ArrayLike) -> Array:
        """The expected events of a whole class by each of `times`, given when each student joined.

        Set beside the observed totals, it is the tracking plot of Fader, Hardie and Lee (2005).
        """
        watched = np.subtract.outer(as_numbers(times), np.atleast_1d(as_numbers(joined))).clip(
            min=0
        )
        return self.expected_count(watched, 0, 0, 0).sum(axis=-1)

    def simulate(self, T: ArrayLike, seed: int) -> tuple[Array, Array, Mask]:
        """One student for each element of `T`: x, t_x and whether they are truly still here."""
        return self._draw(np.atleast_1d(checked(0, 0, T)[2]), np.random.default_rng(seed))

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        t_x: ArrayLike,
        T: ArrayLike,
        method: Method = "map",
        *,
        optimiser: Optimiser = "newton",
        prior: Prior | None = None,
        seed: int = 0,
    ) -> Fit[Self]:
        """Fit the model to one class.

        Args:
            x: Each student's number of events, such as active days.
            t_x: The time of each student's last event, or 0 if there was none.
            T: The time for which each student has been watched.
            method: "map" finds the posterior's mode, and "mle" the likelihood's maximum.
                "importance", "mcmc" and "nested" sample the posterior, from the quickest to the
                slowest, and take its median for the model.
            optimiser: How the mode is found. All of them climb the same objective.
            prior: Replaces the model's weak prior. "mle" uses none.
            seed: For the samplers and for differential evolution.

        Raises:
            ValueError: Naming the first row that is impossible, or for dates or timedeltas.
        """
        likelihood = cls._likelihood(Histories.of(x, t_x, T))
        return estimate(likelihood, method, optimiser, prior, seed)
