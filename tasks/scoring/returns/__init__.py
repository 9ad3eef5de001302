"""Who returns next term: each student's terms, p_return, and the forecast for groups."""

from stillhere.tasks.scoring.returns.nightly import score

__all__ = ["score"]
