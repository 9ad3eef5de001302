"""Erasing one student from all that the product wrote. Cut off, it can simply be run again."""

from pathlib import Path

import polars as pl

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table
from stillhere.flows.progress import working
from stillhere.flows.session import confirm, open_run, require_warehouse, sole_access
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base import scratch, timeouts
from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.delivery import report
from stillhere.tasks.ingest import renames
from stillhere.tasks.operations.maintenance import backups, erasure, web_store
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, forgotten

GIVE_IT = "Give it as it stands in the student_id column of student_scores."


def forget_student(config: Path, student_id: str, *, yes: bool) -> None:
    settings = load_settings(config)
    require_warehouse(settings)
    with sole_access(settings):
        _show(settings, identify(settings, student_id))
    confirm("Erase this student for good?", yes=yes)

    with sole_access(settings), working("forget"):
        ids = identify(settings, student_id)
        forgotten.add(settings.backups_dir, ids)
        for path in backups.damaged(settings):
            backups.delete(path)
        for path in [settings.warehouse_file, *backups.kept(settings)]:
            erasure.erase(path, ids)
        copies = scratch.notes_in(settings.warehouse_dir)
        report_dates = report.remove_all(settings)
        erasure.remove_loose_files(settings, ids)
        # After the reports, without which the server records nothing more of anyone.
        web_store.erase(settings, ids)
    with open_run(settings, "forget") as run:
        run.publish()
        # A `report` may have run meanwhile, from the tables as they were.
        report_dates += report.remove_all(settings)
        web_store.erase(settings, ids)
        for day in sorted(set(report_dates)):
            run.step("report", report.write, settings, day)
    with working("Waiting for a check to end"):
        if not scratch.sweep(copies, timeouts.WORK_SECONDS):
            raise StillhereError(
                "The student is erased, but another command still has a copy of the warehouse in "
                "its TMPDIR. End it, and do `stillhere forget` again as the user who ran it."
            )
    console.print(
        "The student is erased, and later runs keep them out. "
        "Your sources, and any copies that you made, are untouched."
    )


def identify(settings: Settings, student_id: str) -> pl.DataFrame:
    with Warehouse.open(
        settings.warehouse_file, memory_limit=settings.warehouse.memory_limit
    ) as db:
        return renames.with_former_names(db, erasure.identify(db, settings, student_id.strip()))


def _show(settings: Settings, ids: pl.DataFrame) -> None:
    rows = erasure.preview(settings.warehouse_file, ids)
    damaged = backups.damaged(settings)
    for backup in backups.kept(settings):
        if backup in damaged:
            continue
        if count := sum(erasure.preview(backup, ids).values()):
            rows[str(backup.relative_to(settings.root))] = count
    if count := Store(settings.web_store).count(web_store.holds(settings, ids)):
        rows[str(settings.web_store.relative_to(settings.root))] = count
    if rows:
        print_table(["Where", "Rows"], rows.items(), "To be deleted")
    elif ids["digest"].is_in(forgotten.listed(settings.backups_dir)["digest"].implode()).any():
        console.print("This student has been forgotten before, and no rows are left.")
    else:
        raise SettingsError(f"No student has that id, so nothing was deleted. {GIVE_IT}")
    for backup in damaged:
        console.print(
            f"{backup} is damaged, and may hold the student, so it will be deleted whole."
        )
    console.print("The published tables, the reports and the backups will be written again.")
