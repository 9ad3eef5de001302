"""The columns of the Logs report. The IP address is never read."""

import re
from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from stillhere.tasks.sources.mapping import ColumnMapping

# How far each column stands from the time, in a download of any language.
_OFFSETS = {
    "time": 0, "user": 1, "affected_user": 2, "component": 4, "event_name": 5,
    "description": 6, "origin": 7,
}  # fmt: skip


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

    def by_position(self, cells: Sequence[str], found: dict[str, int]) -> dict[str, int]:
        # Older versions put the course first in a site-wide download, which then has ten columns.
        first = found.get("time", int(len(cells) == 10))
        places = {name: first + offset for name, offset in _OFFSETS.items()}
        titles = cells[first : places["description"] + 1]
        # Unlike a row of the table or a title above it, a header is words throughout.
        is_header = len(titles) == 7 and all(
            re.fullmatch(r"\s*[^\d\s]\D*", cell) for cell in titles
        )
        if not is_header or any(found.get(name, place) != place for name, place in places.items()):
            # Columns were dropped or moved. The origin usually still follows the description.
            after = found.get("description", len(cells)) + 1
            places = {} if after in found.values() else {"origin": after}
        return {name: place for name, place in places.items() if place < len(cells)}
