"""The ACE-3 paper's search for the week and threshold at which P(alive) best foretells failing."""

from stillhere.tasks.scoring.grid.choices import choice_for, digest_on
from stillhere.tasks.scoring.grid.nightly import update

__all__ = ["choice_for", "digest_on", "update"]
