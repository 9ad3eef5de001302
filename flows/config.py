"""The settings file, read with every kind of source of our own or another package's."""

from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from stillhere.tasks.settings import Settings, read_settings
from stillhere.tasks.sources import KINDS


def load_settings(path: Path) -> Settings:
    return read_settings(path, _installed_kinds() | KINDS)


@cache
def _installed_kinds() -> dict[str, str]:
    """Looking opens a file of every installed package, and a run loads its settings often."""
    return {each.name.lower(): each.value for each in entry_points(group="stillhere.sources")}
