"""The mathematics: arrays in, arrays out."""

from stillhere.tasks.models.engagement.pareto_nbd import ParetoNBD

__all__ = ["ParetoNBD"]
