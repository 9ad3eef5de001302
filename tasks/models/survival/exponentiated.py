"""The form that EWW and the Weibulls share: F(t) = (1 - exp(-e^u))^λ, for some increasing u(t).

One function, g(x) = log(1 - exp(-e^x)), carries all of it: log F = λ g(u), and log S = g(v) with
v = log(-log F). Evaluating g with care is what keeps both tails accurate.
"""

from abc import abstractmethod
from functools import cache
from typing import ClassVar

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival import kernel
from stillhere.tasks.models.survival.distribution import Parameter
from stillhere.tasks.models.survival.kernel import NEGLIGIBLE
from stillhere.tasks.models.survival.model import WithdrawalModel
from stillhere.tasks.models.survival.newton import Derivatives
from stillhere.tasks.models.survival.sample import Sample


def g(x: Array) -> Array:
    """log(1 - exp(-e^x)), split as in Mächler (2012), "Accurately computing log(1 - exp(-|a|))"."""
    z = np.exp(x)
    moderate = np.where(z < np.log(2), np.log(-np.expm1(-z)), np.log1p(-np.exp(-z)))
    return np.where(x < -NEGLIGIBLE, x, moderate)


def _log_minus_g(x: Array) -> Array:
    """log(-g(x)). This function is its own inverse."""
    z = np.exp(x)
    return np.where(z > NEGLIGIBLE, -z, np.log(-g(x)))


def _log_slope_of_g(x: Array) -> Array:
    return np.where(x < -NEGLIGIBLE, 0.0, x - np.exp(x) - g(x))


class Exponentiated(WithdrawalModel):
    """The exponentiated Weibull-generated family (eq. 6), with one compiled likelihood."""

    # Each parameter's place among the compiled likelihood's five, and whether u(t) is Weibull's.
    slots: ClassVar[dict[str, int]]
    weibull: ClassVar[bool]

    @abstractmethod
    def _u(self, t: Array) -> Array:
        """The logarithm of the cumulative hazard that the distribution has when λ = 1."""

    @abstractmethod
    def _log_slope_of_u(self, t: Array) -> Array:
        """log du/dt."""

    @abstractmethod
    def _time_at(self, u: Array) -> Array:
        """The inverse of `_u`."""

    def _shape_or_one(self, name: str) -> Parameter:
        """A nested model lacks the shapes that it fixes."""
        return getattr(self, name, 1.0)

    def _log_tails(self, t: Array) -> tuple[Array, Array]:
        lam, u = self._shape_or_one("lam"), self._u(t)
        return lam * g(u), g(np.log(lam) + _log_minus_g(u))

    def _log_density(self, t: Array) -> Array:
        log_survival = self._log_tails(t)[1]
        return np.where(log_survival == -np.inf, -np.inf, self._log_hazard(t) + log_survival)

    def _log_hazard(self, t: Array) -> Array:
        # The chain rule on -g(v(u(t))). Density over survival would cancel in the upper tail.
        u = self._u(t)
        v_at_one = _log_minus_g(u)
        log_dv_du = np.where(np.exp(u) > NEGLIGIBLE, u, _log_slope_of_g(u) - v_at_one)
        v = np.log(self._shape_or_one("lam")) + v_at_one
        return _log_slope_of_g(v) + log_dv_du + self._log_slope_of_u(t)

    def _quantile(self, log_q: Array) -> Array:
        return self._time_at(_log_minus_g(np.log(-log_q) - np.log(self._shape_or_one("lam"))))

    @classmethod
    def log_likelihoods(cls, points: Array, sample: Sample) -> Array:
        return kernel.values(points, cls._free(), cls.weibull, *sample.terms)

    @classmethod
    def derivatives(cls, point: Array, sample: Sample) -> Derivatives:
        return kernel.derivatives(point, cls._free(), cls.weibull, *sample.terms)

    @classmethod
    def straighten(cls, points: Array, quantiles: tuple[float, float], back: bool) -> Array:
        return kernel.straighten(points, cls._free(), cls.weibull, *quantiles, back)

    @classmethod
    @cache
    def _free(cls) -> np.ndarray:
        return np.array([cls.slots[name] for name in cls.names()])
