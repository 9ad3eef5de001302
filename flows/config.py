"""The settings file, read with every kind of source of our own or another package's."""

from importlib.metadata import entry_points
from pathlib import Path

from stillhere.tasks.settings import Settings, read_settings
from stillhere.tasks.sources import KINDS


def load_settings(path: Path) -> Settings:
    installed = {each.name.lower(): each.value for each in entry_points(group="stillhere.sources")}
    return read_settings(path, installed | KINDS)
