"""The students' clicks as xAPI statements, one to a line."""

import json
from pathlib import Path
from uuid import UUID

import polars as pl

from stillhere.tasks.simulation.events import IP_ADDRESS
from stillhere.tasks.simulation.platforms.facts import iso, named
from stillhere.tasks.simulation.site import MARKER
from stillhere.tasks.simulation.world import World

SOURCES = """\
[sources.store]
kind = "xapi"
path = "exports/xapi"
"""
SITE = "https://learn.example.org"


def write(folder: Path, world: World, log: pl.DataFrame, day: int) -> None:
    clicks = named(world, log).select("id", iso("at"), "student_id", "course_id", "kind", "cm")
    with (folder / "statements.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(_statement(*click)) + "\n" for click in clicks.iter_rows())


def _statement(number: int, time: str, student: str, code: str, kind: str, page: int) -> dict:
    tool, _, deed = kind.partition("_")
    course = {
        "id": f"{SITE}/courses/{code}",
        "definition": {"type": "https://w3id.org/xapi/cmi5/activitytype/course"},
    }
    activity = {
        "id": f"{SITE}/{tool}/{page}",
        "definition": {"type": f"{SITE}/types/{tool}", "name": {"en": MARKER}},
    }
    return {
        "id": str(UUID(int=number)),
        "timestamp": time,
        "actor": {"name": MARKER, "account": {"homePage": SITE, "name": student}},
        "verb": {"id": f"{SITE}/verbs/{deed or 'viewed'}"},
        "object": course if tool == "home" else activity,
        "result": {"response": MARKER},
        "context": {
            "contextActivities": {"parent": [course]},
            "extensions": {f"{SITE}/address": IP_ADDRESS},
        },
    }
