"""Bringing published/, and PostgreSQL if it is set, in line with the warehouse."""

from stillhere.tasks.delivery.publish.targets import check, publish

__all__ = ["check", "publish"]
