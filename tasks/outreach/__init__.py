"""Whom to contact each week, and whether it helps."""

from stillhere.tasks.outreach.weekly_list import check, replay, update

__all__ = ["check", "replay", "update"]
