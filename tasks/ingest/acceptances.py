"""An operator's word that a named check may be passed over for a date."""

from datetime import date

from stillhere.tasks.warehouse import Warehouse


def is_accepted(db: Warehouse, check_name: str, source: str | None, as_of: date) -> bool:
    found = db.query("ingest/acceptances", check_name=check_name, source=source, as_of=as_of)
    return not found.is_empty()
