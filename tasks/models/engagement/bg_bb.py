"""The discrete-time BG/BB of Fader, Hardie and Shang (2010)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, expit

from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.engagement.fitting import Likelihood
from stillhere.tasks.models.engagement.histories import Histories, require
from stillhere.tasks.models.engagement.model import EngagementModel, Parameter
from stillhere.tasks.models.engagement.priors import Prior


@dataclass(frozen=True)
class BetaGeoBB(EngagementModel):
    """Each day a student leaves with probability θ ~ Beta(γ, δ), and if still here is active
    with probability p ~ Beta(α, β). Time is in whole days, with at most one event in each.

    Args:
        alpha: The mean chance of being active on a day is alpha / (alpha + beta).
        beta: The larger alpha + beta is, the more alike the students' chances are.
        gamma: The mean chance of leaving on a day is gamma / (gamma + delta).
        delta: The larger gamma + delta is, the more alike those chances are.
    """

    alpha: Parameter
    beta: Parameter
    gamma: Parameter
    delta: Parameter

    def evaluate(self, x: Array, t_x: Array, T: Array) -> tuple[Array, Array]:
        _require_days(x, t_x, T)
        alpha, beta, gamma, delta = self.alpha, self.beta, self.gamma, self.delta

        def through(day: Array) -> Array:
            """The log-probability of being here for `day` days, with these x active among them."""
            activity = betaln(alpha + x, beta + day - x) - betaln(alpha, beta)
            return activity + betaln(gamma, delta + day) - betaln(gamma, delta)

        # The paper's equation 5, with each term of its sum taken from the one before.
        last_seen, alive = through(t_x), through(T)
        gone, here = np.zeros_like(alive), np.ones_like(alive)
        for silent in range(int(np.max(T - t_x, initial=0))):
            day = t_x + silent
            hazard = gamma / (gamma + delta + day)
            gone = gone + here * hazard * (day < T)
            here = here * (1 - hazard) * (beta + day - x) / (alpha + beta + day)
        with np.errstate(divide="ignore"):
            gone = last_seen + np.log(gone)
        return np.logaddexp(alive, gone), expit(alive - gone)

    def _expected_if_alive(self, t: Array, x: Array, T: Array) -> Array:
        # Equation 13 as the sum that it stands for, which has no pole at γ = 1.
        days, here = np.zeros_like(t), np.ones_like(T)
        for ahead in range(int(np.ceil(np.max(t, initial=0)))):
            here = here * (self.delta + T + ahead) / (self.gamma + self.delta + T + ahead)
            days = days + here * np.clip(t - ahead, 0, 1)
        return days * (self.alpha + x) / (self.alpha + self.beta + T)

    def _draw(self, T: Array, rng: np.random.Generator) -> tuple[Array, Array, Mask]:
        _require_days(0 * T, 0 * T, T)
        chance = rng.beta(self.alpha, self.beta, T.shape)
        stay = rng.geometric(rng.beta(self.gamma, self.delta, T.shape).clip(min=1e-12)) - 1
        x, t_x = np.zeros_like(T), np.zeros_like(T)
        for day in range(1, int(T.max(initial=0)) + 1):
            active = (day <= np.minimum(stay, T)) & (rng.random(T.shape) < chance)
            x, t_x = x + active, np.where(active, day, t_x)
        return x, t_x, stay >= T

    @classmethod
    def _likelihood(cls, histories: Histories) -> Likelihood["BetaGeoBB"]:
        _require_days(*histories.rows[:3, histories.position])
        return _Likelihood(histories)


def _require_days(x: Array, t_x: Array, T: Array) -> None:
    rows = np.array([x, t_x, T])
    whole = (rows == rows.round()).all(axis=0)
    require(whole & (x <= t_x), rows, "the BG/BB needs whole days, with x at most t_x")


class _Likelihood(Likelihood[BetaGeoBB]):
    """In the logarithms of α / β, α + β, γ / δ and γ + δ."""

    prior = Prior(mean=np.array([-1.0, 1.0, -5.0, 3.0]), sd=np.array([2.0, 1.5, 2.5, 2.5]))

    def model_at(self, points: Array) -> BetaGeoBB:
        active, alike, leaving, size = np.moveaxis(np.exp(points), -1, 0)
        beta, delta = alike / (1 + active), size / (1 + leaving)
        return BetaGeoBB(beta * active, beta, delta * leaving, delta)
