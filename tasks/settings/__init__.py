"""stillhere.toml, read and checked."""

from stillhere.tasks.settings.file import load_settings
from stillhere.tasks.settings.whole import Settings

__all__ = ["Settings", "load_settings"]
