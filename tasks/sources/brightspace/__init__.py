"""The source brightspace: the Brightspace Data Sets that Data Hub offers, full or differential."""

from stillhere.tasks.sources.brightspace.source import BrightspaceSource

__all__ = ["BrightspaceSource"]
