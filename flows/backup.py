"""Backing up the warehouse, and restoring it."""

from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import utc_now
from stillhere.flows.progress import working
from stillhere.flows.session import confirm, open_run, require_warehouse, sole_access
from stillhere.tasks.operations.maintenance import backups


def back_up(config: Path) -> Path:
    settings = load_settings(config)
    require_warehouse(settings)
    with sole_access(settings), working("backup"):
        return backups.back_up(settings, utc_now())


def restore_backup(config: Path, name: Path, *, yes: bool) -> None:
    settings = load_settings(config)
    # A backup need not wait for the models' libraries to load.
    from stillhere.tasks.operations.maintenance.carrying import carry_over

    backup = backups.find(settings, name)
    latest = backups.latest_run(backup)
    console.print(
        f"{backup} holds "
        + (f"the runs up to {latest:%Y-%m-%d %H:%M} UTC." if latest else "no run.")
    )
    confirm("Put the warehouse and the published tables back as they were then?", yes=yes)
    with sole_access(settings, verify=False), working("restore"):
        had_store = settings.web_store.exists()
        replaced = backups.restore(settings, backup, utc_now())
    if replaced:
        console.print(f"The warehouse that it replaced is kept as {replaced}.")
    with open_run(settings, "restore") as run:
        with run.ctx.db.transaction():
            was_read = carry_over(run.ctx, replaced, had_store=had_store)
        run.publish()
    outcome = (
        "Restored, keeping any later lists, contacts and messages."
        if was_read
        else "Restored. Neither the old warehouse nor published/ could be read, so any later lists "
        "and scores are lost."
    )
    console.print(f"{outcome} `stillhere run` reads what has arrived since.")
