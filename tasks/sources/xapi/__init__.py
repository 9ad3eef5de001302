"""The source xapi: statements from a learning record store."""

from stillhere.tasks.sources.xapi.source import XapiSource

__all__ = ["XapiSource"]
