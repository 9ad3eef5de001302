"""The BG/NBD in the modified form of Batislam, Denizel and Filiztekin (2007).

In the original (Fader, Hardie and Lee 2005) a student can leave only after an event, so one who
never came is certain to be still here. This form adds a chance to leave at time zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaln, expit, gammaln

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.engagement.fitting import Likelihood
from stillhere.tasks.models.engagement.histories import Histories
from stillhere.tasks.models.engagement.model import EngagementModel, Parameter
from stillhere.tasks.models.engagement.priors import Prior


@dataclass(frozen=True)
class BetaGeoNBD(EngagementModel):
    """Events at a Poisson rate λ ~ Gamma(r, α); at the start and after each, a student leaves
    with probability p ~ Beta(a, b).

    Args:
        r: Shape of the students' event rates. The larger it is, the more alike they are.
        alpha: In units of time. The mean event rate is r / alpha.
        a: The mean chance of leaving after an event is a / (a + b).
        b: The larger a + b is, the more alike the students' chances are.
    """

    r: Parameter
    alpha: Parameter
    a: Parameter
    b: Parameter

    def evaluate(self, x: Array, t_x: Array, T: Array) -> tuple[Array, Array]:
        r, alpha, a, b = self.r, self.alpha, self.a, self.b
        events = gammaln(r + x) - gammaln(r) - r * np.log1p(T / alpha) - x * np.log(alpha + T)
        alive = events + betaln(a, b + x + 1) - betaln(a, b)
        log_odds_gone = np.log(a / (b + x)) + (r + x) * np.log1p((T - t_x) / (alpha + t_x))
        return alive + np.logaddexp(0, log_odds_gone), expit(-log_odds_gone)

    def _expected_if_alive(self, t: Array, x: Array, T: Array) -> Array:
        # The closed form has a pole at a = 1 and overflows for large x. This is the sum that it
        # stands for: the chance that a k-th event would fall in time, and that it finds them here.
        share = t / (self.alpha + T + t)
        total = term = betainc(1, self.r + x, share)
        here, k = np.ones_like(total), 1
        while np.any(term > 1e-14 * total):
            here = here * (self.b + x + k) / (self.a + self.b + x + k)
            k += 1
            term = here * betainc(k, self.r + x, share)
            total = total + term
        return total

    def _draw(self, T: Array, rng: np.random.Generator) -> tuple[Array, Array, Mask]:
        in_time = rng.poisson(rng.gamma(self.r, 1 / self.alpha, T.shape) * T)
        until_leaving = rng.geometric(rng.beta(self.a, self.b, T.shape).clip(min=1e-12)) - 1
        x = np.minimum(in_time, until_leaving).astype(float)
        last = T * rng.beta(np.maximum(x, 1), in_time - x + 1)
        return x, np.where(x > 0, last, 0.0), until_leaving > in_time

    @classmethod
    def _likelihood(cls, histories: Histories) -> Likelihood["BetaGeoNBD"]:
        return _Likelihood(histories)


class _Likelihood(Likelihood[BetaGeoNBD]):
    """In the logarithms of r T / α, r, a / b and a + b."""

    prior = Prior(mean=np.array([2.0, 0.5, -3.5, 2.5]), sd=np.array([4.0, 1.5, 2.0, 2.0]))

    def model_at(self, points: Array) -> BetaGeoNBD:
        events, r, odds, size = np.moveaxis(np.exp(points), -1, 0)
        alpha = r * self.histories.horizons[0] / events
        return BetaGeoNBD(r, alpha, size * odds / (1 + odds), size / (1 + odds))
