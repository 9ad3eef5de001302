"""The level of p_fail: what share of a class fails, as opposed to who."""

from collections.abc import Sequence

import numpy as np
import scipy
from scipy.special import expit

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.risk.cases import Names
from stillhere.tasks.models.risk.logistic import Grouping, Prior, fit_logistic

# Prior standard deviations, in log-odds: of a site from its stated pass rate, and of a module, a
# time of year and a single course from the rest.
SITE_SPREAD, MODULE_SPREAD, SEASON_SPREAD, COURSE_SPREAD = 1.0, 0.4, 0.15, 0.15
# A class of this many is held halfway to its level: a few students may well all be struggling.
_HALF_HELD = 10


def group_effects(
    students: Array, failed: Array, groups: Names, spreads: Sequence[float], assumed: float
) -> dict[str, float]:
    """What each group adds to the `assumed` log-odds, from the counts of finished courses."""
    share = failed / students
    # However large a course is, it is one draw of what its module's courses are like.
    worth = students / (1 + students * share * (1 - share) * COURSE_SPREAD**2)
    groupings = [Grouping.of(*each) for each in zip(groups.T, spreads, strict=True)]
    no_inputs = np.empty((len(share), 0))
    return fit_logistic(
        no_inputs, share, worth, Prior(*np.empty((3, 0))), groupings, assumed
    ).effects


def shift_to(log_odds: Array, share: float, weight: Array | None = None) -> float:
    """What must be added to the log-odds for their probabilities to average `share`."""

    def excess(shift: float) -> float:
        return float(np.average(expit(log_odds + shift), 0, weight)) - share

    return round(scipy.optimize.brentq(excess, -99, 99), 9)


def at_level(scores: Array, level: float) -> Array:
    """One class's log-odds, from scores that only set its students against a typical one."""
    mean, held = scores.mean(), len(scores) / (len(scores) + _HALF_HELD)
    return scores - held * mean + shift_to(scores - mean, expit(level))
