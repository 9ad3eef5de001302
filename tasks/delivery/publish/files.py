"""Publishing to DuckDB and Parquet: build the next version out of sight, then switch to it."""

import glob
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import StillhereError, storage_reason
from stillhere.tasks.delivery.publish import parquet
from stillhere.tasks.delivery.publish.tables import (
    Digests,
    Table,
    changed_days,
    day_parameters,
    digest,
)
from stillhere.tasks.delivery.publish.versions import DATABASE, PARQUET, Versions
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.connections import OFFLINE
from stillhere.tasks.warehouse.database import quote

# Clients before 2.0 cannot open a file in the default format.
_CONFIG = OFFLINE | {"storage_compatibility_version": "v1.0.0", "memory_limit": "1GB"}


def sync(db: Warehouse, tables: dict[Table, Digests], folder: Path, erasures: int) -> None:
    versions = Versions(folder)
    shape = digest(parquet.FULL_FILE_ROWS, [table.layout for table in tables])
    # Erased rows linger in a patched DuckDB file, but not in a Parquet file that never had them.
    layout = f"{shape}/{erasures}"
    digests = {table.name: days for table, days in tables.items()}
    manifest = versions.manifest()
    held = manifest.digests if manifest.layout.startswith(shape) else {}
    if manifest.layout == layout and held == digests:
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

    def as_parquet(table: Table) -> dict[Path, Digests]:
        folder = Path(PARQUET, table.name)
        (version / folder).mkdir(parents=True)
        paths, kept = parquet.paths_of(table, tables[table], version / folder), {}
        if in_parquet:
            kept = parquet.paths_of(table, in_parquet[table.name], earlier / folder)
        parquet.write(db, table, paths, kept)
        return paths

    # Each format keeps about one core busy. The DuckDB file need not wait for the views' rows.
    aside = ThreadPoolExecutor(1)
    try:
        views_last = sorted(tables, key=lambda table: table.definition is not None)
        files = {table: aside.submit(as_parquet, table) for table in views_last}
        with _writing(version / DATABASE) as target:
            for table, digests in tables.items():
                if not in_database:
                    _create(target.connection, table)
                days = changed_days(in_database.get(table.name, {}), digests)
                if days and not table.definition:
                    _replace_days(target, table, days, files[table].result())
        for written in files.values():
            written.result()
    finally:
        aside.shutdown(cancel_futures=True)


@contextmanager
def _writing(path: Path) -> Iterator[Warehouse]:
    with Warehouse(duckdb.connect(path, config=_CONFIG)) as db:
        with db.transaction():
            yield db
        # Closing would checkpoint too, but in silence if the disk were full.
        db.run("CHECKPOINT")


def _create(connection: duckdb.DuckDBPyConnection, table: Table) -> None:
    name = quote(table.name)
    if table.definition:
        connection.execute(f"CREATE VIEW {name} AS {table.definition}")
    else:
        columns = ", ".join(f"{quote(column.name)} {column.type}" for column in table.columns)
        connection.execute(f"CREATE TABLE {name} ({columns})")
    for subject, comment in table.comments.items():
        connection.execute(f"COMMENT ON {subject} IS {duckdb.ConstantExpression(comment)}")


def _replace_days(
    db: Warehouse,
    table: Table,
    days: list[str],
    parquet_files: dict[Path, Digests],
) -> None:
    table.run(db, "delete", **day_parameters(days))
    paths = [path for path, held in parquet_files.items() if not held.keys().isdisjoint(days)]
    # DuckDB reads a path as a pattern, and a folder's name may hold a bracket.
    if files := [glob.escape(str(path)) for path in paths]:
        table.run(db, "load", files=files, **day_parameters(days))
