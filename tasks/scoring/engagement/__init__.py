"""Is each student still here? The Pareto/NBD, fitted to each course as it stood on a date."""

from stillhere.tasks.scoring.engagement.priors import fit_priors
from stillhere.tasks.scoring.engagement.scores import score
from stillhere.tasks.scoring.engagement.uncertainty import draw, intervals

__all__ = ["draw", "fit_priors", "intervals", "score"]
