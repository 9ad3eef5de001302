"""Will they hand in their next piece of work?"""

from stillhere.tasks.scoring.deadlines.scores import score

__all__ = ["score"]
