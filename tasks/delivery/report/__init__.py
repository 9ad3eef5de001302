"""The report, which works offline. It is made from the published tables, and any file of names."""

from stillhere.tasks.delivery.report.folders import drop_finished_courses, kept_dates
from stillhere.tasks.delivery.report.published import OutdatedTables
from stillhere.tasks.delivery.report.site import check, write

__all__ = ["OutdatedTables", "check", "drop_finished_courses", "kept_dates", "write"]
