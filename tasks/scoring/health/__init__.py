"""Each running course, and each piece of its work, beside its earlier offerings."""

from stillhere.tasks.scoring.health.nightly import update

__all__ = ["update"]
