"""The sources registrar and jade: extracts of enrolments and results."""

from stillhere.tasks.sources.registrar.source import JadeSource, RegistrarSource

__all__ = ["JadeSource", "RegistrarSource"]
