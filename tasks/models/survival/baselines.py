"""Distributions to compare with EWW that are not special cases of it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival.distribution import Parameter, log_limit
from stillhere.tasks.models.survival.exponentiated import Exponentiated
from stillhere.tasks.models.survival.model import WithdrawalModel

_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


class _PowerOfTime(Exponentiated):
    """F(t) = (1 - exp[-(δt)^η])^λ (eq. 2)."""

    eta: Parameter
    delta: Parameter

    slots: ClassVar = {"lam": 0, "eta": 2, "delta": 4}
    weibull: ClassVar = True
    ranges: ClassVar = {"lam": (1e-3, 1e6), "eta": (1e-2, 1e3)}

    def _u(self, t: Array) -> Array:
        return self.eta * (np.log(self.delta) + np.log(t))

    def _log_slope_of_u(self, t: Array) -> Array:
        return np.log(self.eta) - np.log(t)

    def _log_hazard_limits(self) -> tuple[Parameter, Parameter]:
        # Near 0, F(t) is (δt)^(λη). Far out, the hazard is the Weibull's.
        power, log_rate = self._shape_or_one("lam") * self.eta, np.log(self.delta)
        return log_limit(1 - power, log_rate), log_limit(self.eta - 1, log_rate)

    def _time_at(self, u: Array) -> Array:
        return np.exp(u / self.eta - np.log(self.delta))


@dataclass(frozen=True)
class Weibull(_PowerOfTime):
    """The Weibull distribution with shape η and rate δ (eq. 4).

    Args:
        eta: The hazard falls with time if this is under 1, and rises if it is over.
        delta: A rate, in one over the unit of time. Doubling it halves every time.
    """

    eta: Parameter
    delta: Parameter

    starts: ClassVar = ((1.0,),)


@dataclass(frozen=True)
class ExponentiatedWeibull(_PowerOfTime):
    """The three-parameter EW of the paper's section 2 (eq. 2).

    Args:
        lam: λ, the power of the whole distribution function.
        eta: η, the power of time.
        delta: A rate, in one over the unit of time. Doubling it halves every time.
    """

    lam: Parameter
    eta: Parameter
    delta: Parameter

    starts: ClassVar = ((10.0, 0.2),)
    nested: ClassVar = (Weibull,)


@dataclass(frozen=True)
class LogNormal(WithdrawalModel):
    """log(νT) is normal, with mean 0 and standard deviation σ.

    Args:
        sigma: The spread of the logarithm of time.
        nu: One over the median time.
    """

    sigma: Parameter
    nu: Parameter

    starts: ClassVar = ((1.0,),)
    ranges: ClassVar = {"sigma": (1e-3, 1e2)}

    def _log_tails(self, t: Array) -> tuple[Array, Array]:
        w = np.log(self.nu * t) / self.sigma
        return special.log_ndtr(w), special.log_ndtr(-w)

    def _log_density(self, t: Array) -> Array:
        w = np.log(self.nu * t) / self.sigma
        return -w * w / 2 - _LOG_ROOT_TWO_PI - np.log(self.sigma * t)

    def _log_hazard_limits(self) -> tuple[Parameter, Parameter]:
        return -np.inf, -np.inf

    def _quantile(self, log_q: Array) -> Array:
        return np.exp(self.sigma * special.ndtri_exp(log_q)) / self.nu


@dataclass(frozen=True)
class GeneralisedGamma(WithdrawalModel):
    """Prentice's (1974) form: with w = log(νT) / σ, exp(qw) / q² is gamma with shape 1 / q².

    It is the Weibull at q = 1 and the log-normal at q = 0. Negative q gives heavier tails.

    Args:
        q: The shape, of either sign.
        sigma: The spread of the logarithm of time.
        nu: A rate, in one over the unit of time. Doubling it halves every time.
    """

    q: Parameter
    sigma: Parameter
    nu: Parameter

    starts: ClassVar = ((1.0, 1.0), (-0.5, 2.0))
    ranges: ClassVar = {"q": (-10.0, 10.0), "sigma": (1e-3, 1e2)}

    @property
    def _q(self) -> Array:
        """q, kept clear of the removable singularity at 0."""
        return np.copysign(np.maximum(np.abs(self.q), 1e-5), self.q)

    def _log_tails(self, t: Array) -> tuple[Array, Array]:
        q = self._q
        shape, log_x = q**-2, q * np.log(self.nu * t) / self.sigma - 2 * np.log(np.abs(q))
        x = np.exp(log_x)
        # For a small shape the lower tail is still large where x underflows.
        first_term = shape * log_x - special.gammaln(shape + 1)
        below = np.where(x < 1e-20, np.exp(first_term), special.gammainc(shape, x))
        above = np.where(x < 1e-20, -np.expm1(first_term), special.gammaincc(shape, x))
        lower = np.where(below < 0.5, np.log(below), np.log1p(-above))
        upper = np.where(above < 0.5, np.log(above), np.log1p(-below))
        return np.where(q > 0, lower, upper), np.where(q > 0, upper, lower)

    def _log_density(self, t: Array) -> Array:
        q = self._q
        shape, qw = q**-2, q * np.log(self.nu * t) / self.sigma
        # Stirling's series, where the exact constant would be a difference of huge numbers.
        constant = np.where(
            shape > 1e3,
            -_LOG_ROOT_TWO_PI - 1 / (12 * shape) + 1 / (360 * shape**3),
            (shape - 0.5) * np.log(shape) - shape - special.gammaln(shape),
        )
        return constant + shape * (qw - np.expm1(qw)) - np.log(self.sigma * t)

    def _log_hazard_limits(self) -> tuple[Parameter, Parameter]:
        # With x the gamma variate and q > 0, F is x^shape / shape! near 0, and h is dx/dt far out.
        q, log_rate = self._q, np.log(self.nu)
        shape = q**-2
        at_zero = log_rate + shape * np.log(shape) - special.gammaln(shape + 1)
        return (
            np.where(q > 0, log_limit(1 - 1 / (q * self.sigma), at_zero), -np.inf),
            log_limit(q / self.sigma - 1, log_rate + np.log(shape)),
        )

    def _quantile(self, log_q: Array) -> Array:
        q = self._q
        shape, cdf, sf = q**-2, np.exp(log_q), -np.expm1(log_q)
        below, above = np.where(q > 0, cdf, sf), np.where(q > 0, sf, cdf)
        x = np.where(
            below < 0.5, special.gammaincinv(shape, below), special.gammainccinv(shape, above)
        )
        log_x = np.where(x < 1e-20, (np.log(below) + special.gammaln(shape + 1)) / shape, np.log(x))
        return np.exp(self.sigma * (log_x - np.log(shape)) / q) / self.nu
