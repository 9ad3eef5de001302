"""Withdrawing a wrong extract or export that got in."""

from datetime import date
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table, working
from stillhere.flows.dates import utc_now
from stillhere.flows.session import (
    confirm,
    open_run,
    require_source,
    require_warehouse,
    sole_access,
)
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.operations.maintenance import backups, retraction
from stillhere.tasks.warehouse import Warehouse, contents


def retract_rows(config: Path, source: str, day: date, *, events: bool, yes: bool) -> None:
    settings = load_settings(config)
    require_source(settings, source)
    require_warehouse(settings)
    limit = settings.warehouse.memory_limit
    with sole_access(settings), Warehouse.open(settings.warehouse_file, memory_limit=limit) as db:
        rows = contents.rehearse(
            db, lambda: retraction.retract(db, settings, source, day, events=events)
        )
    history = [(table, count) for table, count in rows.items() if table.startswith("history.")]
    print_table(["Table", "Rows"], history, "To be deleted")
    if not settings.sources[source].registrar:
        console.print(
            f"The next run reads all of {source} again, so put its export right before then."
            + ("" if events else " Its events are kept; if they were wrong too, add --events.")
        )
    confirm(f"Retract what {source} gave for {day}?", yes=yes)

    with sole_access(settings), working("backup"):
        backup = backups.back_up(settings, utc_now())
    with open_run(settings, "retract", day) as run:
        with run.ctx.db.transaction():
            retraction.retract(run.ctx.db, settings, source, day, events=events)
        run.ctx.report(Finding("retracted", "info", f"The rows of {day} were retracted.", source))
        run.publish()
    console.print(
        f"Retracted; the warehouse as it was is in {backup}. The next `stillhere run` scores the "
        f"dates from {day} on again."
    )
