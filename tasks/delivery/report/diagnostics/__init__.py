"""The diagnostics page: the two papers' figures, drawn for the site's own finished courses."""

from stillhere.tasks.delivery.report.diagnostics.page import write

__all__ = ["write"]
