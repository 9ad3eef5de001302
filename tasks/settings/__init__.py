"""stillhere.toml, read and checked."""

from stillhere.tasks.settings.file import read_settings
from stillhere.tasks.settings.whole import Settings

__all__ = ["Settings", "read_settings"]
