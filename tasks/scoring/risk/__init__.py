"""Will they pass? The starter model, refined by whatever the site's finished courses show."""

from stillhere.tasks.scoring.risk.scores import score

__all__ = ["score"]
