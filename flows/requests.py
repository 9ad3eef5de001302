"""Answering a student who asks why they were called, or what is held about them."""

from datetime import date
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.dates import as_of_or_yesterday, utc_now
from stillhere.flows.forget import GIVE_IT, identify
from stillhere.flows.progress import working
from stillhere.flows.session import require_warehouse, sole_access
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.operations import explanation
from stillhere.tasks.operations.maintenance import erasure, export
from stillhere.tasks.warehouse import Warehouse


def explain_student(config: Path, student_id: str, as_of: date | None) -> str:
    settings = load_settings(config)
    until = as_of_or_yesterday(settings, as_of) if as_of else date.max
    require_warehouse(settings)
    limit = settings.warehouse.memory_limit
    with sole_access(settings), Warehouse.open(settings.warehouse_file, memory_limit=limit) as db:
        student = explanation.Student(db, erasure.every_id(db, settings, student_id.strip()))
        day = student.last_date(until)
        if day and as_of in (None, day):
            return "\n".join(explanation.explain(student, day))
        if nearest := day or student.last_date(date.max):
            raise SettingsError(
                f"Nothing was published about that student as of {as_of}; try --as-of {nearest}."
            )
    raise SettingsError(f"Nothing has been published under that id. {GIVE_IT}")


def export_student(config: Path, student_id: str) -> Path:
    settings = load_settings(config)
    require_warehouse(settings)
    with sole_access(settings), working("export"):
        ids = identify(settings, student_id)
        if not (tables := export.gather(settings, ids)):
            raise SettingsError(f"Nothing is held under that id. {GIVE_IT}")
        return export.write(settings, ids, tables, utc_now())
