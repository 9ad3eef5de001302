"""Applying the retention policy now, rather than after the nightly run's notice."""

import shutil
from datetime import timedelta
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table
from stillhere.flows.dates import as_of_or_yesterday
from stillhere.flows.progress import working
from stillhere.flows.session import confirm, record_and_publish, require_warehouse, sole_access
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.context import Context
from stillhere.tasks.delivery import report
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.outreach import contacts
from stillhere.tasks.warehouse import Warehouse, contents, copies, ledger, results


def prune_courses(config: Path, *, yes: bool) -> None:
    settings = load_settings(config)
    if settings.retention.keep_days is None:
        raise SettingsError(f"Retention is off. Set keep_days under [retention] in {config}.")
    require_warehouse(settings)
    cutoff = as_of_or_yesterday(settings, None) - timedelta(settings.retention.keep_days)
    path, limit = settings.warehouse_file, settings.warehouse.memory_limit

    with sole_access(settings), Warehouse.open(path, memory_limit=limit) as db:
        expired = retention.ended_before(db, cutoff)
        if expired.is_empty():
            console.print(f"No stored course ended before {cutoff}, so there is nothing to delete.")
            return
        rows = contents.rehearse(db, lambda: retention.prune(db, expired, cutoff))
    print_table(["Course", "Ended", "Students"], expired.rows(), "Past retention")
    print_table(["Table", "Rows"], rows.items(), "To be deleted")
    confirm("Delete these for good?", yes=yes)

    with sole_access(settings), working("prune"):
        with Warehouse.open(path, memory_limit=limit) as db, db.transaction():
            retention.prune(db, expired, cutoff)
            contacts.expire(Context(db, settings))
            ledger.outdate(db, results.CORE)
        for day in report.kept_dates(settings):
            if (expired["end_date"] >= day).any():
                shutil.rmtree(settings.reports_dir / str(day))
        report.link_the_latest(settings)
        copies.scrub(path)
    record_and_publish(settings, "prune")
    console.print("Deleted. Backups made before now still hold these courses.")
