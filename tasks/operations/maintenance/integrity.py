"""Making sure that the warehouse is this project's, and sound, before a command writes to it.

Publishing makes published/ match the warehouse. From a new, older or foreign warehouse, that would
delete the only other copy of the results.
"""

from contextlib import suppress
from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import DamagedFileError, StillhereError
from stillhere.tasks.base.files import write_text
from stillhere.tasks.operations.maintenance import backups
from stillhere.tasks.operations.runs import records
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import contents, migrations


def refuse_if_lost(settings: Settings) -> None:
    """A project with no warehouse is new only if nothing else shows that it had one."""
    if not settings.warehouse_file.exists() and (_known_runs(settings) or backups.kept(settings)):
        raise StillhereError(
            f"{settings.warehouse_file} is missing, though this project has run before, so nothing "
            f"was written. If it is on a volume, mount that. {remedy(settings)} To begin again "
            "with no history, move published/, runs/ and backups/*.duckdb away."
        )


def verify(settings: Settings) -> None:
    """Refuse a lost, damaged or different warehouse. Call it with the writer's lock held."""
    refuse_if_lost(settings)
    path = settings.warehouse_file
    if not path.exists():
        return
    try:
        with contents.opened(path, read_only=True) as db:
            if not _is_as_last_closed(path):
                contents.read_every_block(db)
            stored = set()
            if migrations.stored_version(db.connection):
                stored = set(db.connection.table("published.runs").select("run_id").pl()["run_id"])
            elif contents.tables(db):
                raise StillhereError(f"{path} is not a stillhere warehouse. {remedy(settings)}")
    except DamagedFileError as error:
        raise StillhereError(f"{error} Nothing was written. {remedy(settings)}") from None
    if lacking := _known_runs(settings) - stored:
        raise StillhereError(
            f"{path} is an older or a different warehouse: it has no record of this project's run "
            f"{max(lacking)}. Nothing was written. Put the right file back. {remedy(settings)}"
        )


def note_closed(settings: Settings) -> None:
    """Spare the next command reading the whole file, unless something else has touched it."""
    write_text(_stamp_file(settings.warehouse_file), _stamp(settings.warehouse_file))


def _known_runs(settings: Settings) -> set[str]:
    """The runs that the project's warehouse is known to have recorded."""
    runs = {run.run_id for run in records.read(settings) if run.status in ("succeeded", "held")}
    for file in (settings.published_dir / "parquet" / "runs").glob("*.parquet"):
        # A damaged published file is written again.
        with suppress(pl.exceptions.PolarsError):
            runs.update(pl.read_parquet(file, columns=["run_id"], glob=False)["run_id"])
    return runs


def remedy(settings: Settings) -> str:
    newest = max(settings.backups_dir.glob("*Z.duckdb"), default=None)
    return f"To go back to a backup, do `stillhere restore {newest.name if newest else 'FILE'}`."


def _is_as_last_closed(path: Path) -> bool:
    return _stamp_file(path).exists() and _stamp_file(path).read_bytes() == _stamp(path).encode()


def _stamp_file(path: Path) -> Path:
    return path.with_name("last-closed.txt")


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
