"""What every distribution of withdrawal times shares, under the names of `scipy.stats`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array, as_numbers
from stillhere.tasks.models.engagement.newton import by_differences
from stillhere.tasks.models.survival.newton import Derivatives
from stillhere.tasks.models.survival.sample import Sample

Parameter = float | Array

_TINY = np.finfo(float).tiny
# With q = exp(-e^x), the trapezoid rule in x converges geometrically and reaches both tails.
_STEP = 0.05
_GRID = np.arange(-700, 6.5, _STEP)


def log_limit(growth: Parameter, log_level: Parameter) -> Array:
    """The limit of log(level × x^growth) as x grows without bound."""
    return np.where(np.abs(growth) < 1e-12, log_level, np.copysign(np.inf, growth))


@dataclass(frozen=True)
class Distribution(ABC):
    """A distribution on t > 0. A new one declares its parameters and writes four formulas.

    The last parameter is a rate, in one over the unit of time; the others are shapes, with no
    unit. Parameters may be arrays, which broadcast against the argument.
    """

    # Shapes from which to look for the likelihood's maximum.
    starts: ClassVar[tuple[tuple[float, ...], ...]]
    # The range searched for each shape. One whose range spans zero may take either sign.
    ranges: ClassVar[dict[str, tuple[float, float]]]
    # Models that are this one with some shapes fixed at 1.
    nested: ClassVar[tuple[type["Distribution"], ...]] = ()

    @abstractmethod
    def _log_tails(self, t: Array) -> tuple[Array, Array]:
        """log F(t) and log S(t), each accurate where it is far from 0 and where it is near."""

    @abstractmethod
    def _log_density(self, t: Array) -> Array:
        """log f(t)."""

    @abstractmethod
    def _quantile(self, log_q: Array) -> Array:
        """The time at which log F(t) is `log_q`."""

    @abstractmethod
    def _log_hazard_limits(self) -> tuple[Parameter, Parameter]:
        """The limits of log h(t) at 0, where h is also the density, and at infinity."""

    def _log_hazard(self, t: Array) -> Array:
        return self._log_density(t) - self._log_tails(t)[1]

    def __post_init__(self) -> None:
        for name, signed in zip(self.names(), self.signed(), strict=True):
            value = as_numbers(getattr(self, name))
            if not np.all(np.isfinite(value) & (signed | (value > 0))):
                raise ValueError(f"{name} must be a finite{'' if signed else ', positive'} number")
            object.__setattr__(self, name, value if value.ndim else float(value))

    @classmethod
    @cache
    def names(cls) -> tuple[str, ...]:
        return tuple(field.name for field in fields(cls))

    @classmethod
    @cache
    def signed(cls) -> np.ndarray:
        """Which parameters may be negative."""
        return np.array([cls.ranges[name][0] < 0 for name in cls.names()[:-1]] + [False])

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {name: getattr(self, name) for name in self.names()}

    @np.errstate(all="ignore")
    def logcdf(self, t: ArrayLike) -> Array:
        t = as_numbers(t)
        return np.where(t <= 0, -np.inf, self._log_tails(t)[0])[()]

    @np.errstate(all="ignore")
    def logsf(self, t: ArrayLike) -> Array:
        t = as_numbers(t)
        return np.where(t <= 0, 0.0, self._log_tails(t)[1])[()]

    @np.errstate(all="ignore")
    def log_hazard(self, t: ArrayLike) -> Array:
        t = as_numbers(t)
        ends = [-np.inf, *self._log_hazard_limits()]
        inside = self._log_hazard(np.maximum(t, _TINY))
        return np.select([t < 0, t == 0, t == np.inf], ends, inside)[()]

    @np.errstate(all="ignore")
    def logpdf(self, t: ArrayLike) -> Array:
        t = as_numbers(t)
        ends = [-np.inf, self._log_hazard_limits()[0], -np.inf]
        inside = self._log_density(np.maximum(t, _TINY))
        return np.select([t < 0, t == 0, t == np.inf], ends, inside)[()]

    @np.errstate(over="ignore")
    def pdf(self, t: ArrayLike) -> Array:
        return np.exp(self.logpdf(t))

    def cdf(self, t: ArrayLike) -> Array:
        return np.exp(self.logcdf(t))

    def sf(self, t: ArrayLike) -> Array:
        return np.exp(self.logsf(t))

    @np.errstate(over="ignore")
    def hazard(self, t: ArrayLike) -> Array:
        return np.exp(self.log_hazard(t))

    def cumulative_hazard(self, t: ArrayLike) -> Array:
        return 0.0 - self.logsf(t)

    @np.errstate(all="ignore")
    def ppf(self, q: ArrayLike) -> Array:
        return self._quantile(np.log(as_numbers(q)))[()]

    @np.errstate(all="ignore")
    def isf(self, q: ArrayLike) -> Array:
        return self._quantile(np.log1p(-as_numbers(q)))[()]

    def median(self) -> Array:
        return self.ppf(0.5)

    def interval(self, confidence: ArrayLike) -> tuple[Array, Array]:
        tail = (1 - as_numbers(confidence)) / 2
        return self.ppf(tail), self.isf(tail)

    def support(self) -> tuple[float, float]:
        return 0.0, np.inf

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: int | np.random.Generator | None = None,
    ) -> Array:
        """Random times, by inverting the distribution function (eq. 20)."""
        uniform = np.random.default_rng(random_state).random(self._shape if size is None else size)
        return self.ppf(uniform)

    @np.errstate(all="ignore")
    def expect(
        self,
        func: Callable[[Array], Array] | None = None,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
    ) -> Array:
        """The integral of func(t) f(t) from `lb` to `ub`, or if `conditional` func's mean there.

        With no function it is that of t. It is infinite where the upper tail never fades.
        """
        lb, ub = 0.0 if lb is None else lb, np.inf if ub is None else ub
        below, above = self.cdf(lb), self.sf(ub)
        mass = np.where(below < 0.5, self.cdf(ub) - below, self.sf(lb) - above)
        x = _GRID.reshape(-1, *[1] * len(self._shape))
        # Each quantile is counted from its nearer end, which keeps both tails accurate.
        upper = above - mass * np.expm1(-np.exp(x))
        log_lower = np.logaddexp(np.log(below), np.log(mass) - np.exp(x))
        log_q = np.where(upper < 0.5, np.log1p(-upper), log_lower)
        times = np.maximum(self._quantile(log_q), _TINY)
        values = times if func is None else func(times)
        terms = _STEP * values * np.exp(x - np.exp(x)) * (1 if conditional else mass)
        # A heavy tail overflows before the grid ends, which is harmless once its terms have faded.
        finite = np.isfinite(terms)
        outermost = np.take_along_axis(terms, finite.argmax(axis=0)[None], axis=0)[0]
        total = terms.sum(axis=0, where=finite)
        faded = np.abs(outermost) <= 1e-12 * np.abs(terms).sum(axis=0, where=finite)
        return np.where(faded, total, np.sign(outermost) * np.inf)[()]

    def moment(self, order: float) -> Array:
        return self.expect(lambda t: t**order)

    def mean(self) -> Array:
        return self.moment(1)

    def var(self) -> Array:
        return self._central_moment(2)

    def std(self) -> Array:
        return np.sqrt(self.var())

    @np.errstate(invalid="ignore")
    def stats(self, moments: str = "mv") -> Array | tuple[Array, ...]:
        """Any of the mean (m), variance (v), skewness (s) and excess kurtosis (k)."""
        var = self.var()
        known = {
            "m": self.mean(),
            "v": var,
            "s": self._central_moment(3) / var**1.5,
            "k": self._central_moment(4) / var**2 - 3,
        }
        wanted = tuple(value for letter, value in known.items() if letter in moments)
        return wanted[0] if len(wanted) == 1 else wanted

    def entropy(self) -> Array:
        return -self.expect(self.logpdf)

    def _central_moment(self, order: int) -> Array:
        mean = self.mean()
        return np.where(np.isfinite(mean), self.expect(lambda t: (t - mean) ** order), np.inf)[()]

    @property
    def _shape(self) -> tuple[int, ...]:
        return np.broadcast(*self.parameters.values()).shape

    @classmethod
    @np.errstate(all="ignore")
    def log_likelihoods(cls, points: Array, sample: Sample) -> Array:
        """The log-likelihood of the sample's relative times at each row of `points`.

        A point holds the logarithms of the positive parameters, and signed ones as they are.
        """
        model = cls(*np.where(cls.signed(), points, np.exp(points)).T[..., None])
        times, left, stayed = sample.relative_times, sample.events != 0, sample.survivals != 0
        return (
            model._log_density(times[left]) @ sample.events[left]
            + model._log_tails(times[stayed])[1] @ sample.survivals[stayed]
        )

    @classmethod
    @np.errstate(all="ignore")
    def derivatives(cls, point: Array, sample: Sample) -> Derivatives:
        """The log-likelihood at one point, with its gradient and Hessian."""
        value, gradient, hessian = by_differences(
            lambda points: cls.log_likelihoods(points, sample), point[None]
        )
        return value[0], gradient[0], hessian[0]

    @classmethod
    def straighten(cls, points: Array, quantiles: tuple[float, float], back: bool) -> Array:
        """Points in the coordinates that a sampler walks, or `back`. The map must keep volumes.

        A family with a curved ridge can straighten it between the `quantiles` that the data span.
        """
        return points
