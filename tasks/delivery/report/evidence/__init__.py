"""The evidence page: how well the scores did on past courses, and what they rest on."""

from stillhere.tasks.delivery.report.evidence.page import write

__all__ = ["write"]
