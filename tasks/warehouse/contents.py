"""What a warehouse file holds, whichever version wrote it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import DamagedFileError
from stillhere.tasks.warehouse.connections import connect, is_damage
from stillhere.tasks.warehouse.database import Warehouse, quote


@contextmanager
def opened(path: Path, *, read_only: bool = False) -> Iterator[Warehouse]:
    """Open a warehouse or a backup as it is, without migrating it."""
    try:
        with Warehouse(connect(path, read_only=read_only)) as db:
            yield db
    except duckdb.Error as error:
        if is_damage(error):
            raise DamagedFileError(f"{path} is damaged.") from None
        raise


def read_every_block(db: Warehouse) -> None:
    """DuckDB tests a block's checksum only when it reads the block."""
    for table in db.query("warehouse/all_tables")["name"]:
        db.connection.table(quote(table)).aggregate("max(hash(*COLUMNS(*)))").fetchall()


def tables(db: Warehouse, *, cached: bool = False) -> dict[str, set[str]]:
    """Each table's columns, under its name with its schema."""
    rows = db.query("warehouse/tables").rows()
    return {
        f"{schema}.{name}": set(columns)
        for schema, name, columns in rows
        if cached or schema != "cache"
    }


def row_counts(db: Warehouse) -> dict[str, int]:
    return {table: len(db.connection.table(quote(table))) for table in tables(db)}


def rehearse(db: Warehouse, deletion: Callable[[], None]) -> dict[str, int]:
    """How many rows each table would lose. The deletion really runs, and is rolled back."""
    before = row_counts(db)
    db.connection.begin()
    try:
        deletion()
        after = row_counts(db)
    finally:
        db.connection.rollback()
    return {
        table.removeprefix("main."): rows - after[table]
        for table, rows in before.items()
        if rows > after[table]
    }
