"""Publishing to DuckDB and Parquet: build the next version out of sight, then switch to it."""

import shutil
from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import StillhereError, storage_reason
from stillhere.tasks.delivery.publish import database, parquet
from stillhere.tasks.delivery.publish.tables import Digests, Table, changed_days
from stillhere.tasks.delivery.publish.versions import DATABASE, PARQUET, Versions
from stillhere.tasks.warehouse import Warehouse


def sync(db: Warehouse, tables: dict[Table, Digests], folder: Path, erasures: int) -> None:
    versions = Versions(folder)
    layout = " ".join([str(erasures), *(table.layout for table in tables)])
    digests = {table.name: days for table, days in tables.items()}
    manifest = versions.manifest()
    held = manifest.digests if manifest.layout == layout else {}
    if held == digests:
        return
    try:
        version = versions.begin()
        _build(db, tables, version, versions.current, held)
        versions.switch_to(version, layout, digests)
    except (
        OSError,
        duckdb.IOException,
        duckdb.FatalException,
        duckdb.TransactionException,
    ) as error:
        versions.discard_others()
        raise StillhereError(
            f"Could not write to {folder} ({storage_reason(error)}). Readers still have the last "
            "good output; check the disk's free space and the folder's permissions, and run again."
        ) from None
    if manifest.layout != layout:
        versions.discard_others()


def _build(
    db: Warehouse,
    tables: dict[Table, Digests],
    version: Path,
    earlier: Path,
    held: dict[str, Digests],
) -> None:
    if held:
        shutil.copyfile(earlier / DATABASE, version / DATABASE)
    with database.writing(version / DATABASE) as connection:
        for table, digests in tables.items():
            folder, old = Path(PARQUET, table.name), held.get(table.name, {})
            parquet.write(db, table, digests, version / folder, earlier / folder, old)
            if not held:
                database.create(connection, table)
            if not table.definition and (days := changed_days(old, digests)):
                database.replace_days(connection, table, days, version / folder)
