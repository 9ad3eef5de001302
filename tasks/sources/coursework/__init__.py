"""The source coursework: any table of deadlines, hand-ins and marks."""

from stillhere.tasks.sources.coursework.source import CourseworkSource

__all__ = ["CourseworkSource"]
