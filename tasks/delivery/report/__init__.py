"""The report, which works offline. It is made from the published tables, and any file of names."""

from stillhere.tasks.delivery.report.folders import kept_dates, link_the_latest, remove_all
from stillhere.tasks.delivery.report.published import OutdatedTables
from stillhere.tasks.delivery.report.site import check, write

__all__ = ["OutdatedTables", "check", "kept_dates", "link_the_latest", "remove_all", "write"]
