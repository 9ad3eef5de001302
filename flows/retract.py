"""Withdrawing a wrong extract, export or contact that got in."""

from datetime import date
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table
from stillhere.flows.dates import utc_now
from stillhere.flows.progress import working
from stillhere.flows.session import (
    confirm,
    open_run,
    require_source,
    require_warehouse,
    sole_access,
)
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.operations.maintenance import backups, retraction
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.outreach import WEB
from stillhere.tasks.warehouse import Warehouse, contents


def retract_rows(
    config: Path,
    source: str,
    day: date | None,
    *,
    events: bool,
    yes: bool,
    student_id: str | None = None,
) -> None:
    """With no day, all of the source's rows go."""
    settings = load_settings(config)
    if source not in settings.sources and (
        student_id or source in (*settings.contact_sources, WEB, "contacts")
    ):
        return _retract_contacts(settings, source, day, student_id, yes=yes)
    if student_id:
        raise SettingsError(f"--student is for a source of contacts, which {source} is not.")
    require_source(settings, source)
    require_warehouse(settings)

    def delete(db: Warehouse) -> None:
        if day:
            retraction.retract(db, settings, source, day, events=events)
        else:
            retraction.retract_all(db, source)

    limit = settings.warehouse.memory_limit
    with sole_access(settings), Warehouse.open(settings.warehouse_file, memory_limit=limit) as db:
        rows = contents.rehearse(db, lambda: delete(db))
    dates = day or "all dates"
    history = [(table, count) for table, count in rows.items() if table.startswith("history.")]
    print_table(["Table", "Rows"], history, "To be deleted")
    if not day:
        console.print(
            f"The next run reads {source} as a new source. What it no longer has is lost."
        )
    elif not settings.sources[source].registrar:
        console.print(
            f"The next run reads all of {source} again, so put its export right before then."
            + ("" if events else " Its events are kept; if they were wrong too, add --events.")
        )
    confirm(f"Retract what {source} gave for {dates}?", yes=yes)

    with sole_access(settings), working("backup"):
        backup = backups.back_up(settings, utc_now())
    with open_run(settings, "retract", day) as run:
        with run.ctx.db.transaction():
            delete(run.ctx.db)
        run.ctx.report(Finding("retracted", "info", f"The rows of {dates} were retracted.", source))
        run.publish()
    then = f"scores the dates from {day} on again" if day else f"reads {source} afresh"
    console.print(
        f"Retracted; the warehouse as it was is in {backup}. The next `stillhere run` {then}."
    )


def _retract_contacts(
    settings: Settings, source: str, day: date | None, student_id: str | None, *, yes: bool
) -> None:
    from stillhere.tasks.outreach import contacts

    require_warehouse(settings)
    if not day and (student_id or source == WEB):
        raise SettingsError("Give the DATE of the contact, in place of --all.")
    limit = settings.warehouse.memory_limit
    with sole_access(settings), Warehouse.open(settings.warehouse_file, memory_limit=limit) as db:
        db.connection.begin()
        found = contacts.retract(Context(db, settings), source, day, student_id)
        db.connection.rollback()
    counts = found["outcome"].fill_null("unknown").value_counts().sort("outcome")
    print_table(["Outcome", "Contacts"], counts.rows(), "To be taken back")
    if not day:
        console.print(
            f"The next run reads {source} as a new source. What it no longer has is lost."
        )
    if found["entry"].count():
        console.print(
            "No restore brings back those from the web: they would have to be recorded again."
        )
    confirm("Retract these contacts?", yes=yes)

    with sole_access(settings), working("backup"):
        backup = backups.back_up(settings, utc_now())
    with open_run(settings, "retract", day) as run:
        with run.ctx.db.transaction():
            taken = contacts.retract(run.ctx, source, day, student_id)
        Store(settings.web_store).undo(taken["entry"].drop_nulls().to_list())
        message = f"{len(taken):,} of the contacts were retracted."
        run.ctx.report(Finding("retracted", "info", message, source))
        run.publish()
    console.print(
        f"Retracted; the warehouse as it was is in {backup}. `stillhere report` or the next run "
        "takes them off the pages."
    )
