"""The source canvas: Canvas Data 2, as exported files or as the database that its client keeps."""

from stillhere.tasks.sources.canvas.source import CanvasSource

__all__ = ["CanvasSource"]
