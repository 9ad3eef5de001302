"""The settings file, read with every kind of source that is registered."""

from pathlib import Path

from stillhere.tasks.settings import Settings, read_settings
from stillhere.tasks.sources import KINDS


def load_settings(path: Path) -> Settings:
    return read_settings(path, KINDS)
