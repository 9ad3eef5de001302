"""Bringing published/, and any other target that is set, in line with the warehouse."""

from stillhere.tasks.delivery.publish.targets import Undelivered, check, publish

__all__ = ["Undelivered", "check", "publish"]
