"""The HTML report, which is made from the published tables alone and works offline."""

from stillhere.tasks.delivery.report.folders import kept_dates
from stillhere.tasks.delivery.report.site import write

__all__ = ["kept_dates", "write"]
