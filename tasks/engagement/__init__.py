"""Is each student still here? The Pareto/NBD, fitted to each course as it stood on a date."""

from stillhere.tasks.engagement.scores import score
from stillhere.tasks.engagement.uncertainty import intervals

__all__ = ["intervals", "score"]
