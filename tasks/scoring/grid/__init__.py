"""The ACE-3 paper's search for the week and threshold at which P(alive) best foretells failing."""

from stillhere.tasks.scoring.grid.stage import update

__all__ = ["update"]
