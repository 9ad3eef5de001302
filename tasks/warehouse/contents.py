"""What a warehouse file holds, whichever version wrote it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.warehouse.database import DEFAULT_MEMORY_LIMIT, OFFLINE, Warehouse, quote

CONFIG = OFFLINE | {"memory_limit": DEFAULT_MEMORY_LIMIT}


@contextmanager
def opened(path: Path, *, read_only: bool = False) -> Iterator[Warehouse]:
    """Open a warehouse or a backup as it is, without migrating it."""
    try:
        connection = duckdb.connect(path, read_only=read_only, config=CONFIG)
    except duckdb.Error:
        raise StillhereError(
            f"{path} cannot be opened: it is damaged, protected, or open in another program. "
            "Put that right, or move it away, and try again."
        ) from None
    with Warehouse(connection) as db:
        yield db


def tables(db: Warehouse) -> dict[str, set[str]]:
    """Each table's columns, under its name with its schema."""
    rows = db.query("warehouse/tables").rows()
    return {f"{schema}.{name}": set(columns) for schema, name, columns in rows}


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
