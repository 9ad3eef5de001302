"""The page for deans: who will come back, and which courses lose students, and where."""

from stillhere.tasks.delivery.report.health.page import write

__all__ = ["write"]
