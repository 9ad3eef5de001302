"""Right-censored maximum likelihood, for any distribution."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival.distribution import Distribution
from stillhere.tasks.models.survival.newton import Summit, climb
from stillhere.tasks.models.survival.sample import Sample

D = TypeVar("D", bound=Distribution)

# The least and the greatest value of the parameters: one number for all, or one for each.
Bounds = tuple[ArrayLike, ArrayLike]

_RELATIVE_RATES = (1e-30, 1e30)
_SCOUTING_STEPS, _FINALISTS, _STEPS = 20, 2, 500
# A parameter is identified when its 95% interval lies within a factor of ten either way.
_IDENTIFIED_ERROR = np.log(10) / 1.96
_FLAT = 1e-9


@dataclass(frozen=True)
class Fit(Generic[D]):
    """The most likely curve. Its parameters often lie on a ridge while the curve is well known.

    `standard_errors` holds only the parameters that the data identify. `converged` says that the
    search ended at a maximum, which may be on a bound; it is False where the data cannot define
    one, with withdrawals at fewer than two distinct times.
    """

    model: D
    log_likelihood: float
    converged: bool
    standard_errors: dict[str, float]
    sample: Sample

    @property
    def unidentified(self) -> tuple[str, ...]:
        return tuple(name for name in self.model.names() if name not in self.standard_errors)

    @property
    def aic(self) -> float:
        return 2 * len(self.model.names()) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return len(self.model.names()) * float(np.log(self.sample.size)) - 2 * self.log_likelihood

    @cached_property
    def median(self) -> float | None:
        """None if the curve is still above one half where the data end, as it mostly is."""
        median = float(self.model.median())
        return median if median <= self.sample.horizon else None

    @cached_property
    def median_among_leavers(self) -> float:
        """The median among those who withdraw before the data end."""
        return float(self.model.ppf(self.model.cdf(self.sample.horizon) / 2))

    @cached_property
    def distance(self) -> float:
        """The widest gap between the curve and Kaplan-Meier's, at the times in the sample."""
        times = self.sample.times
        survival = np.exp(self.model.logsf(times) - self.model.logsf(self.sample.onset))
        return float(np.abs(survival - self.sample.kaplan_meier(times)).max())


class Space(Generic[D]):
    """The box in which a family is searched or sampled, and the way back to its parameters.

    A point holds the logarithms of the positive parameters, with time measured in the sample's
    horizon; signed parameters stay as they are.
    """

    def __init__(self, family: type[D], sample: Sample, bounds: Bounds | None) -> None:
        if not sample.size:
            raise ValueError("no student was ever at risk: give at least one duration above 0")
        self.family, self.sample = family, sample
        self.unit = np.append(np.ones(len(family.names()) - 1), sample.horizon)
        # A density in relative time is `horizon` times the density in the caller's time.
        self.offset = -sample.event_count * float(np.log(sample.horizon))
        shapes = [family.ranges[name] for name in family.names()[:-1]]
        low, high = np.array([*shapes, _RELATIVE_RATES]).T / self.unit
        if bounds is not None:
            low, high = np.maximum(low, bounds[0]), np.minimum(high, bounds[1])
            if not np.all(low < high):
                raise ValueError("each lower bound must be below its upper bound")
        self.low, self.high = self.point(low), self.point(high)

    @np.errstate(invalid="ignore", divide="ignore")
    def point(self, parameters: Array) -> Array:
        return np.where(self.family.signed(), parameters, np.log(parameters * self.unit))

    def parameters(self, points: Array) -> Array:
        return np.where(self.family.signed(), points, np.exp(points) / self.unit)

    def covariance(self, point: Array, floor: float = _FLAT) -> Array:
        """The inverse of the observed information, with no direction flatter than `floor`."""
        hessian = self.family.derivatives(point, self.sample)[2]
        curvatures, directions = np.linalg.eigh(-np.nan_to_num(hessian, posinf=0, neginf=0))
        return directions / np.maximum(curvatures, floor) @ directions.T


def maximise(family: type[D], sample: Sample, bounds: Bounds | None = None) -> Fit[D]:
    """Fit `family`, with a likelihood never below that of a model nested in it."""
    space = Space(family, sample, bounds)
    point, value, converged = highest(family, sample, space.low, space.high)
    parameters = space.parameters(point)
    converged = converged and bool(np.count_nonzero(sample.events) >= 2)
    errors = np.sqrt(np.diag(space.covariance(point)))
    # The curvature measures uncertainty only at a maximum inside the bounds.
    inside = np.all((space.low < point) & (point < space.high))
    known = converged & inside & (errors < _IDENTIFIED_ERROR)
    errors *= np.where(family.signed(), 1.0, parameters)  # the delta method
    return Fit(
        model=family(*parameters),
        log_likelihood=float(value + space.offset),
        converged=converged,
        standard_errors={n: float(errors[i]) for i, n in enumerate(family.names()) if known[i]},
        sample=sample,
    )


def highest(family: type[Distribution], sample: Sample, low: Array, high: Array) -> Summit:
    """The best of the climbs from the family's own starts and from its nested models' maxima."""
    key = family, low.tobytes(), high.tobytes()
    if key not in sample.summits:
        sample.summits[key] = _climb_from_each_start(family, sample, low, high)
    return sample.summits[key]


def _climb_from_each_start(
    family: type[Distribution], sample: Sample, low: Array, high: Array
) -> Summit:
    starts = list(_starts(family, sample))
    for inner in family.nested:
        shared = [family.names().index(name) for name in inner.names()]
        starts.append(np.zeros(low.size))
        starts[-1][shared] = highest(inner, sample, low[shared], high[shared]).point
    derivatives = partial(family.derivatives, sample=sample)
    scouts = [climb(derivatives, x.clip(low, high), low, high, _SCOUTING_STEPS) for x in starts]
    # Most of a climb's steps creep along a ridge, where several starts have met by then.
    scouts.sort(key=lambda summit: -summit.value)
    finals = [
        scout if scout.converged else climb(derivatives, scout.point, low, high, _STEPS)
        for scout in scouts[:_FINALISTS]
    ]
    return max(finals, key=lambda summit: summit.value)


@np.errstate(all="ignore")
def _starts(family: type[Distribution], sample: Sample) -> Array:
    """Each starting shape, with the rate that puts it on Kaplan-Meier's curve in mid-sample."""
    middle = sample.median_among_leavers() or sample.horizon
    gone = np.clip(1 - sample.kaplan_meier(middle), 0.5 / sample.size, 0.9)
    shapes = np.array(family.starts)
    unit_rate = np.column_stack([shapes, np.ones(len(shapes))])
    rates = family(*unit_rate.T).ppf(gone) * sample.horizon / middle
    parameters = np.column_stack([shapes, rates])
    return np.where(family.signed(), parameters, np.log(parameters))
