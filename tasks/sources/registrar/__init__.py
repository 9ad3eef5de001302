"""Extracts of enrolments and results, from any system in formats/registrars."""

from stillhere.tasks.sources.registrar.source import RegistrarSource

__all__ = ["RegistrarSource"]
