"""A seeded, simulated university, written as Moodle table exports and a registrar's extracts."""

from stillhere.tasks.simulation.export import Truth, replay, simulate
from stillhere.tasks.simulation.university import AS_OF, DEMO, LARGE, TINY, University

__all__ = ["AS_OF", "DEMO", "LARGE", "TINY", "Truth", "University", "replay", "simulate"]
