"""The mathematics: arrays in, arrays out.

scipy.stats and scipy.optimize are slow to import, so they are named in full, and SciPy then loads
each on first use.
"""

from stillhere.tasks.models.engagement.bg_bb import BetaGeoBB
from stillhere.tasks.models.engagement.bg_nbd import BetaGeoNBD
from stillhere.tasks.models.engagement.covariates import CovariateParetoNBD
from stillhere.tasks.models.engagement.pareto_nbd import ParetoNBD
from stillhere.tasks.models.survival.baselines import (
    ExponentiatedWeibull,
    GeneralisedGamma,
    LogNormal,
    Weibull,
)
from stillhere.tasks.models.survival.eww import (
    EWW,
    ExponentialWeibull,
    WeibullExponential,
    WeibullWeibull,
)

__all__ = [
    "EWW",
    "BetaGeoBB",
    "BetaGeoNBD",
    "CovariateParetoNBD",
    "ExponentialWeibull",
    "ExponentiatedWeibull",
    "GeneralisedGamma",
    "LogNormal",
    "ParetoNBD",
    "Weibull",
    "WeibullExponential",
    "WeibullWeibull",
]
