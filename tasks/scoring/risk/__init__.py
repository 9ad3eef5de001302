"""Will they pass? A forest trained on finished courses or, before there are any, a plain rule."""

from stillhere.tasks.scoring.risk.scores import score

__all__ = ["score"]
