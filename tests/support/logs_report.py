"""Simulated downloads of Moodle's Logs report."""

import csv
from datetime import datetime
from typing import NamedTuple

ENGLISH = ["Time", "User full name", "Affected user", "Event context", "Component", "Event name"]
ENGLISH += ["Description", "Origin", "IP address"]
FRENCH = [
    "Heure",
    "Nom complet de l’utilisateur",
    "Utilisateur concerné",
    "Contexte de l’événement",
]
FRENCH += ["Composant", "Nom de l’événement", "Description", "Origine", "Adresse IP"]


class Entry(NamedTuple):
    time: datetime | str
    user: int | str = 12
    deed: str = "viewed the course with id '5'."
    title: str = ""
    name: str = "CANARY Name"
    origin: str = "web"


def write_report(path, entries, clock="%d/%m/%y, %H:%M:%S", header=ENGLISH):
    """Write entries, given oldest first, as Moodle does: newest first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for time, user, deed, title, name, origin in reversed(entries):
            text = time if isinstance(time, str) else time.strftime(clock)
            description = f"The user with id '{user}' {deed}" if user != "" else deed
            writer.writerow(
                [text, name, "-", "CANARY", "System", title, description, origin, "203.0.113.7"]
            )
    return path
