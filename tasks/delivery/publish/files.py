"""Publishing to DuckDB and Parquet: build the next version out of sight, then switch to it."""

from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import StillhereError, storage_reason
from stillhere.tasks.delivery.publish import database, parquet
from stillhere.tasks.delivery.publish.tables import Digests, Table, changed_days, digest
from stillhere.tasks.delivery.publish.versions import DATABASE, PARQUET, Versions
from stillhere.tasks.warehouse import Warehouse


def sync(db: Warehouse, tables: dict[Table, Digests], folder: Path, erasures: int) -> None:
    versions = Versions(folder)
    layout = digest(erasures, parquet.FULL_FILE_ROWS, [table.layout for table in tables])
    digests = {table.name: days for table, days in tables.items()}
    manifest = versions.manifest()
    held = manifest.digests if manifest.layout == layout else {}
    if held == digests:
        return
    try:
        version, in_database = versions.begin(layout)
        _build(db, tables, version, versions.current, held, in_database)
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
    in_parquet: dict[str, Digests],
    in_database: dict[str, Digests],
) -> None:
    """The last two say what the earlier version's Parquet holds, and what this one's file does."""
    with database.writing(version / DATABASE) as connection:
        for table, digests in tables.items():
            folder = Path(PARQUET, table.name)
            (version / folder).mkdir(parents=True)
            paths, kept = parquet.paths_of(table, digests, version / folder), {}
            if in_parquet:
                kept = parquet.paths_of(table, in_parquet[table.name], earlier / folder)
            parquet.write(db, table, paths, kept)
            if not in_database:
                database.create(connection, table)
            days = changed_days(in_database.get(table.name, {}), digests)
            if days and not table.definition:
                database.replace_days(connection, table, days, paths)
