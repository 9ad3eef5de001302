"""The evidence page: how well the scores did on past courses, and what they rest on."""

from stillhere.tasks.delivery.report.evidence.answers import Tested, on_the_scores
from stillhere.tasks.delivery.report.evidence.page import write

__all__ = ["Tested", "on_the_scores", "write"]
