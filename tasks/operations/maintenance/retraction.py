"""Taking a wrong extract or export out of the history."""

from datetime import date

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.ingest import memory
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, contents

SHOWN_DATES = 7


def retract(db: Warehouse, settings: Settings, source: str, day: date, *, events: bool) -> None:
    """Delete a registrar's extract of a date, or what the runs for it read from another source."""
    is_registrar = settings.sources[source].registrar
    days = db.query("maintenance/retract/dates", source=source, is_registrar=is_registrar)["day"]
    if day not in days:
        what = "has no extract of" if is_registrar else "gave nothing to a run for"
        latest = ", ".join(map(str, days.head(SHOWN_DATES))) or "none"
        raise SettingsError(f"Source {source} {what} {day}. Its latest dates: {latest}.")
    known = memory.recall(db, settings, source)
    if is_registrar:
        db.execute("maintenance/retract/extract", source=source, day=day)
        known.retracted.add(day)
    else:
        _delete_reads(db, source, day, events=events)
        # The reads also brought true rows, which come back when everything is read again.
        known.start_reading_again()
    memory.remember(db, source, known)
    db.execute("maintenance/retract/redo", day=day)


def retract_all(db: Warehouse, source: str) -> None:
    """Delete all that was read from a source, so that the next run meets it as a new one."""
    db.execute("history/drop_source", source=source)
    db.delete("last_good_tables", pl.DataFrame({"source": source}))
    memory.erase(db, source)


def _delete_reads(db: Warehouse, source: str, day: date, *, events: bool) -> None:
    reads = db.connection.table("history.reads").pl().filter(source=source, as_of=day)
    # The log is spared unless it was wrong itself, since it may have been purged at the source.
    spared = () if events else ("history.events",)
    for table, columns in contents.tables(db).items():
        if table.startswith("history.") and "read_after" in columns and table not in spared:
            db.delete(table, reads.select("source", "read_after"))
    db.execute("maintenance/retract/summaries", source=source, retracted=reads)
