"""The jade source: a registrar's extracts of enrolments and results."""

from stillhere.tasks.sources.jade.source import JadeSource

__all__ = ["JadeSource"]
