"""A distribution of withdrawal times together with the three ways to fit it."""

from typing import Self

from numpy.typing import ArrayLike

from stillhere.tasks.models.survival import bayes
from stillhere.tasks.models.survival.distribution import Distribution
from stillhere.tasks.models.survival.fitting import Bounds, Fit, maximise
from stillhere.tasks.models.survival.sample import Sample


class WithdrawalModel(Distribution):
    """What the public distributions derive from. Times are numbers, in any one unit."""

    @classmethod
    def fit(
        cls,
        durations: ArrayLike,
        observed: ArrayLike = True,
        entry: ArrayLike = 0.0,
        *,
        bounds: Bounds | None = None,
    ) -> Fit[Self]:
        """Maximum likelihood from several starts (eq. 17).

        Args:
            durations: Each student's time from the course's start until they withdrew or were
                last seen enrolled.
            observed: True for a withdrawal, False for a student who was still enrolled (censored).
            entry: The time at which each student enrolled, for those who did so late.
            bounds: The least and the greatest parameters to search, each one number for all or
                one for each parameter.

        Raises:
            ValueError: Naming the first row that is impossible, or for dates or timedeltas.
        """
        return maximise(cls, Sample.of(durations, observed, entry), bounds)

    @classmethod
    def fit_bayes(
        cls,
        durations: ArrayLike,
        observed: ArrayLike = True,
        entry: ArrayLike = 0.0,
        *,
        bounds: Bounds | None = None,
        seed: int = 0,
    ) -> bayes.BayesFit[Self]:
        """The paper's Metropolis-Hastings fit, with priors uniform between `bounds`.

        The arguments are those of `fit`. The same `seed` gives the same draws.
        """
        return bayes.metropolis(cls, Sample.of(durations, observed, entry), bounds, seed=seed)

    @classmethod
    def fit_nested(
        cls,
        durations: ArrayLike,
        observed: ArrayLike = True,
        entry: ArrayLike = 0.0,
        *,
        bounds: Bounds | None = None,
        seed: int = 0,
    ) -> bayes.BayesFit[Self]:
        """As `fit_bayes`, but by nested sampling, which also gives the model's evidence."""
        return bayes.nested(cls, Sample.of(durations, observed, entry), bounds, seed=seed)
