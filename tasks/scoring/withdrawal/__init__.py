"""When students withdraw: each course's curve and forecast, and each student's 28-day risk."""

from stillhere.tasks.scoring.withdrawal.nightly import forecast

__all__ = ["forecast"]
