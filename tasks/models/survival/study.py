"""The paper's simulation study (section 6), with true censoring and other priors beside its own."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival import bayes
from stillhere.tasks.models.survival.eww import EWW
from stillhere.tasks.models.survival.fitting import Bounds, maximise
from stillhere.tasks.models.survival.sample import Sample

Scheme = Literal["paper", "true"]
Prior = Literal["wide", "wider", "tight"]

STUDENTS = 200
# The names are the paper's. Its "unimodal" hazard only rises, and its "decreasing" one turns up.
SCENARIOS = {
    "increasing": EWW(1, 1, 1, 1, 1),
    "decreasing": EWW(0.7, 0.7, 0.7, 1, 1),
    "unimodal": EWW(4, 0.3, 2, 3, 3),
    "bathtub": EWW(0.7, 1, 0.6, 1, 1),
}
SCHEMES: tuple[Scheme, ...] = ("paper", "true")
CENSORING = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
PRIORS_TESTED_AT = 0.3

_PERCENTILES = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Cell:
    """One line of the study. Maximum likelihood searches the box that the prior covers."""

    scenario: str
    scheme: Scheme
    censoring: float
    method: Literal["mle", "bayes"]
    prior: Prior
    repetitions: int
    seed: int

    @property
    def truth(self) -> Array:
        return np.array(list(SCENARIOS[self.scenario].parameters.values()))

    @property
    def bounds(self) -> Bounds:
        if self.prior == "tight":
            return 0.9 * self.truth, 1.1 * self.truth
        return 0.01, 10.0 if self.prior == "wide" else 25.0


@dataclass(frozen=True)
class Result:
    """A cell's estimates, one row per repetition."""

    cell: Cell
    estimates: Array
    # Standard errors, NaN where there are none, or posterior standard deviations.
    spreads: Array
    medians: Array
    # The widest gap between the estimated and the true distribution function.
    curve_errors: Array

    @property
    def bias(self) -> Array:
        """For each parameter (eq. 21). Their mean is the paper's overall bias (eq. 22)."""
        return (self.estimates - self.cell.truth).mean(axis=0)

    @property
    def rmse(self) -> Array:
        """For each parameter. Eq. 23 as printed is one repetition's absolute error."""
        return np.sqrt(((self.estimates - self.cell.truth) ** 2).mean(axis=0))

    @property
    def overall_rmse(self) -> float:
        """Eq. 24."""
        return float(np.linalg.norm(self.rmse) / self.rmse.size)


def cells(repetitions: int, bayes_repetitions: int, seed: int = 0) -> list[Cell]:
    """The whole design. A method with no repetitions is left out."""
    design = []
    for scenario, scheme, censoring in product(SCENARIOS, SCHEMES, CENSORING):
        if scheme == "true" and censoring == 0:
            continue  # with nobody censored, the schemes are the same
        design.append(Cell(scenario, scheme, censoring, "mle", "wide", repetitions, seed))
        priors: tuple[Prior, ...] = ("wide",)
        if censoring == PRIORS_TESTED_AT:
            priors = ("wide", "wider", "tight")
        design += [
            Cell(scenario, scheme, censoring, "bayes", prior, bayes_repetitions, seed)
            for prior in priors
        ]
    return [cell for cell in design if cell.repetitions]


def simulate(
    truth: EWW, scheme: Scheme, censoring: float, rng: np.random.Generator, size: int = STUDENTS
) -> Sample:
    """A sample of which the share `censoring` is expected to be censored."""
    times, uniform = truth.rvs(size, rng), rng.random(size)
    if scheme == "paper" or censoring == 0:
        # The paper marks a draw as censored without shortening it, which is not censoring.
        return Sample.of(times, uniform >= censoring)
    # A censoring hazard proportional to the true one gives that share (Koziol and Green 1976).
    limits = truth.isf(uniform ** ((1 - censoring) / censoring))
    return Sample.of(np.minimum(times, limits), times <= limits)


def run(cell: Cell) -> Result:
    """Repetition r draws the same times in each of a scenario's cells, so they compare in pairs."""
    truth = SCENARIOS[cell.scenario]
    grid = truth.ppf(_PERCENTILES)
    rows = []
    for repetition in range(cell.repetitions):
        rng = np.random.default_rng([cell.seed, list(SCENARIOS).index(cell.scenario), repetition])
        sample = simulate(truth, cell.scheme, cell.censoring, rng)
        if cell.method == "mle":
            fit = maximise(EWW, sample, cell.bounds)
            estimates, curves = list(fit.model.parameters.values()), fit.model
            spreads = [fit.standard_errors.get(name, np.nan) for name in EWW.names()]
        else:
            chain = bayes.metropolis(
                EWW, sample, cell.bounds, seed=int(rng.integers(2**32)), chains=1
            )
            estimates, curves = list(chain.means.values()), chain.curves
            spreads = list(chain.deviations.values())
        error = np.abs(np.atleast_2d(curves.cdf(grid)).mean(axis=0) - _PERCENTILES).max()
        rows.append((estimates, spreads, np.median(curves.median()), error))
    return Result(cell, *(np.array(column) for column in zip(*rows, strict=True)))
