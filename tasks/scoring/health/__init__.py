"""Each running course, and each piece of its work, beside its earlier offerings."""

from stillhere.tasks.scoring.health.nightly import count, update

__all__ = ["count", "update"]
