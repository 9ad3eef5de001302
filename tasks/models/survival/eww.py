"""The five-parameter exponentiated-Weibull Weibull distribution and the models nested in it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival.distribution import Parameter, log_limit
from stillhere.tasks.models.survival.exponentiated import Exponentiated, g
from stillhere.tasks.models.survival.kernel import NEGLIGIBLE


class _EWWFamily(Exponentiated):
    """F(t) = {1 - exp[-δ (exp((νt)^γ) - 1)^η]}^λ (eq. 8)."""

    delta: Parameter
    nu: Parameter

    slots: ClassVar = {"lam": 0, "eta": 1, "gamma": 2, "delta": 3, "nu": 4}
    weibull: ClassVar = False
    # The likelihood has no maximum: as γ grows, a spike of density can sit on the last time.
    ranges: ClassVar = {
        "lam": (1e-3, 1e6),
        "eta": (1e-4, 1e3),
        "gamma": (1e-2, 30.0),
        "delta": (1e-12, 1e12),
    }

    def _log_power(self, t: Array) -> Array:
        return self._shape_or_one("gamma") * (np.log(self.nu) + np.log(t))

    def _u(self, t: Array) -> Array:
        s = self._log_power(t)
        return np.log(self.delta) + self._shape_or_one("eta") * (np.exp(s) + g(s))

    def _log_slope_of_u(self, t: Array) -> Array:
        s = self._log_power(t)
        return np.log(self._shape_or_one("eta") * self._shape_or_one("gamma")) + (
            s - g(s) - np.log(t)
        )

    def _log_hazard_limits(self) -> tuple[Parameter, Parameter]:
        # Near 0, F(t) is δ^λ (νt)^(ληγ).
        lam, eta, gamma = map(self._shape_or_one, ("lam", "eta", "gamma"))
        return log_limit(1 - lam * eta * gamma, lam * np.log(self.delta) + np.log(self.nu)), np.inf

    def _time_at(self, u: Array) -> Array:
        log_odds = (u - np.log(self.delta)) / self._shape_or_one("eta")
        s = np.where(log_odds < -NEGLIGIBLE, log_odds, np.log(np.logaddexp(0, log_odds)))
        return np.exp(s / self._shape_or_one("gamma") - np.log(self.nu))


@dataclass(frozen=True)
class WeibullExponential(_EWWFamily):
    """EWW with λ = γ = 1: the paper's WE.

    Args:
        eta: η, the power of exp((νt)^γ) - 1.
        delta: δ, which multiplies the cumulative hazard when λ = 1.
        nu: A rate, in one over the unit of time. Doubling it halves every time.
    """

    eta: Parameter
    delta: Parameter
    nu: Parameter

    starts: ClassVar = ((1.0, 1.0),)


@dataclass(frozen=True)
class ExponentialWeibull(_EWWFamily):
    """EWW with λ = η = 1: the EW of the paper's section 7, which is not the EW of its section 2.

    Args:
        gamma: γ, the power of time.
        delta: δ, which multiplies the cumulative hazard when λ = 1.
        nu: A rate, in one over the unit of time. Doubling it halves every time.
    """

    gamma: Parameter
    delta: Parameter
    nu: Parameter

    starts: ClassVar = ((1.0, 1.0),)


@dataclass(frozen=True)
class WeibullWeibull(_EWWFamily):
    """EWW with λ = 1: the paper's WW.

    Args:
        eta: η, the power of exp((νt)^γ) - 1.
        gamma: γ, the power of time.
        delta: δ, which multiplies the cumulative hazard when λ = 1.
        nu: A rate, in one over the unit of time. Doubling it halves every time.
    """

    eta: Parameter
    gamma: Parameter
    delta: Parameter
    nu: Parameter

    starts: ClassVar = ((0.2, 5.0, 1.0), (5.0, 0.2, 1.0))
    nested: ClassVar = (WeibullExponential, ExponentialWeibull)


@dataclass(frozen=True)
class EWW(_EWWFamily):
    """The exponentiated-Weibull Weibull distribution (eq. 8 to 13).

    F(t) = {1 - exp[-δ (exp((νt)^γ) - 1)^η]}^λ. Every parameter is positive, and may be an array.

    Args:
        lam: λ, the power of the whole distribution function.
        eta: η, the power of exp((νt)^γ) - 1.
        gamma: γ, the power of time.
        delta: δ, which multiplies the cumulative hazard when λ = 1.
        nu: A rate, in one over the unit of time. Doubling it halves every time.
    """

    lam: Parameter
    eta: Parameter
    gamma: Parameter
    delta: Parameter
    nu: Parameter

    starts: ClassVar = (
        (5.0, 0.2, 1.0, 2.0),
        (0.2, 5.0, 1.0, 1.0),
        (5.0, 0.05, 5.0, 2.0),
        (100.0, 0.05, 1.0, 4.0),
        (0.1, 0.03, 10.0, 0.1),
    )
    nested: ClassVar = (WeibullWeibull,)
