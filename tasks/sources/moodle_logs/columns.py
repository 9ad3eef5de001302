"""The columns of the Logs report. The IP address is never read."""

from typing import ClassVar

from pydantic import Field

from stillhere.tasks.sources.mapping import ColumnMapping


class LogColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "time": ["Time", "Heure"],
        "course_id": ["Course", "Cours"],
        "user": ["User full name", "Full name", "Nom complet de l'utilisateur", "Nom complet"],
        "affected_user": ["Affected user", "Utilisateur concerné", "Utilisateur touché"],
        "component": ["Component", "Composant"],
        "event_name": ["Event name", "Nom de l'événement"],
        "description": ["Description"],
        "origin": ["Origin", "Origine"],
    }

    time: str | None = Field(default=None, description="Time.")
    course_id: str | None = Field(default=None, description="Course, in a site-wide download.")
    student_id: str | None = Field(
        default=None,
        description="A column of ids or pseudonyms, to use in place of Description's ids.",
    )
    user: str | None = Field(
        default=None,
        description="User full name. It only shows when staff had logged in as someone.",
    )
    affected_user: str | None = Field(default=None, description="Affected user.")
    component: str | None = Field(default=None, description="Component.")
    event_name: str | None = Field(default=None, description="Event name.")
    description: str | None = Field(default=None, description="Description.")
    origin: str | None = Field(default=None, description="Origin.")
