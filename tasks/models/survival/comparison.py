"""EWW beside the models nested in it and its baselines."""

from stillhere.tasks.models.survival.baselines import (
    ExponentiatedWeibull,
    GeneralisedGamma,
    LogNormal,
    Weibull,
)
from stillhere.tasks.models.survival.distribution import Distribution
from stillhere.tasks.models.survival.eww import (
    EWW,
    ExponentialWeibull,
    WeibullExponential,
    WeibullWeibull,
)
from stillhere.tasks.models.survival.fitting import Fit, maximise
from stillhere.tasks.models.survival.sample import Sample

FAMILIES: dict[str, type[Distribution]] = {
    "eww": EWW,
    "weibull_weibull": WeibullWeibull,
    "weibull_exponential": WeibullExponential,
    "exponential_weibull": ExponentialWeibull,
    "exponentiated_weibull": ExponentiatedWeibull,
    "weibull": Weibull,
    "log_normal": LogNormal,
    "generalised_gamma": GeneralisedGamma,
}


def compare(sample: Sample) -> dict[str, Fit]:
    """Every family's fit, each with its log-likelihood, AIC, BIC and distance from Kaplan-Meier."""
    return {name: maximise(family, sample) for name, family in FAMILIES.items()}
