from stillhere.tasks.settings.source import Source

__all__ = ["Source"]
