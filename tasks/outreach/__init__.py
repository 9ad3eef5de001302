"""Whom to contact each week, and whether it helps."""

from stillhere.tasks.outreach.weekly_list import check, update

__all__ = ["check", "update"]
