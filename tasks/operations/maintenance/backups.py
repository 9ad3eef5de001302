"""Backing up the warehouse, from which all other output can be made again, and restoring it."""

import itertools
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import duckdb
import polars as pl

from stillhere.tasks.base.errors import DamagedFileError, SettingsError, StillhereError
from stillhere.tasks.operations.maintenance import erasure, web_store
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import contents, copies, forgotten, migrations


def kept(settings: Settings) -> list[Path]:
    return sorted(settings.backups_dir.rglob("*.duckdb"))


def damaged(settings: Settings) -> list[Path]:
    """The files in backups/ that can be neither restored nor rewritten."""
    found = []
    for path in kept(settings):
        try:
            with contents.opened(path, read_only=True) as db:
                contents.read_every_block(db)
                if not migrations.stored_version(db.connection):
                    raise StillhereError(f"{path} is not a backup; move it out of backups/.")
        except DamagedFileError:
            found.append(path)
    return found


def delete(path: Path) -> None:
    copies.wal_file(path).unlink(missing_ok=True)
    path.unlink()


def find(settings: Settings, name: Path) -> Path:
    for path in (name, settings.backups_dir / name):
        if path.is_file():
            return path
    names = ", ".join(path.name for path in kept(settings)[-5:]) or "none"
    raise SettingsError(f"There is no backup {name}. The last in {settings.backups_dir}: {names}.")


def back_up(settings: Settings, now: datetime) -> Path:
    """Copy the warehouse and the web server's store to one file in backups/, and check it."""
    backup = _unused_name(settings, now)
    with contents.opened(settings.warehouse_file, read_only=True) as db:
        expected = contents.row_counts(db)
    with copies.replacing(backup) as draft:
        copies.copy(settings.warehouse_file, draft)
        with contents.opened(draft, read_only=True) as db:
            if contents.row_counts(db) != expected:
                raise StillhereError(f"{backup} did not match the warehouse; check the disk.")
        web_store.add_to(draft, settings)
    return backup


def latest_run(path: Path) -> datetime | None:
    """When a backup's last run began, in UTC. Refuses a file that this version cannot restore."""
    with contents.opened(path, read_only=True) as db:
        version = migrations.stored_version(db.connection)
        if not version:
            raise StillhereError(f"{path} is not a backup; choose a file from backups/.")
        if version > migrations.latest_version():
            raise StillhereError(f"{path} was written by a newer stillhere. Upgrade to restore it.")
        return db.connection.table("published.runs").max("started_at").fetchall()[0][0]


def restore(settings: Settings, backup: Path, now: datetime) -> Path | None:
    """Put a backup in the warehouse's place, and say where the file that it replaced is kept."""
    warehouse = settings.warehouse_file
    ids = forgotten.add(
        settings.backups_dir, pl.concat([forgotten.listed(backup.parent), _forgotten_in(warehouse)])
    )
    replaced = _unused_name(settings, now, "-replaced") if warehouse.exists() else None
    with copies.replacing(warehouse) as draft:
        copies.copy(backup, draft)
        if not ids.is_empty():
            erasure.erase(draft, ids)
        web_store.take_from(draft, settings)
        if replaced:
            # Byte for byte, since it may be too damaged to read.
            with copies.replacing(replaced) as aside:
                shutil.copyfile(warehouse, aside)
            if copies.wal_file(warehouse).exists():
                shutil.copyfile(copies.wal_file(warehouse), copies.wal_file(replaced))
    return replaced


def _forgotten_in(warehouse: Path) -> pl.DataFrame:
    """A lost or damaged warehouse is the usual reason to restore, and has nothing to add."""
    with suppress(StillhereError, duckdb.Error), contents.opened(warehouse, read_only=True) as db:
        return forgotten.stored(db)
    return pl.DataFrame(schema=forgotten.SCHEMA)


def _unused_name(settings: Settings, now: datetime, ending: str = "") -> Path:
    stem = f"{now:%Y-%m-%dT%H%M%SZ}{ending}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths = (settings.backups_dir / f"{name}.duckdb" for name in names)
    return next(path for path in paths if not path.exists())
