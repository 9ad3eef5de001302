"""The published DuckDB file, which is patched out of sight while readers keep the current one."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.delivery.publish.tables import Digests, Table, day_parameters
from stillhere.tasks.warehouse.database import OFFLINE, quote

# Clients before 2.0 cannot open a file in the default format.
_CONFIG = OFFLINE | {"storage_compatibility_version": "v1.0.0", "memory_limit": "1GB"}


@contextmanager
def writing(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(path, config=_CONFIG) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.begin()
        yield connection
        connection.commit()
        # Closing would checkpoint too, but in silence if the disk were full.
        connection.execute("CHECKPOINT")


def create(connection: duckdb.DuckDBPyConnection, table: Table) -> None:
    name = quote(table.name)
    if table.definition:
        connection.execute(f"CREATE VIEW {name} AS {table.definition}")
    else:
        columns = ", ".join(f"{quote(column.name)} {column.type}" for column in table.columns)
        connection.execute(f"CREATE TABLE {name} ({columns})")
    for subject, comment in table.comments.items():
        connection.execute(f"COMMENT ON {subject} IS {duckdb.ConstantExpression(comment)}")


def replace_days(
    connection: duckdb.DuckDBPyConnection,
    table: Table,
    days: list[str],
    parquet_files: dict[Path, Digests],
) -> None:
    connection.execute(table.statement("delete"), day_parameters(days))
    paths = [path for path, held in parquet_files.items() if not held.keys().isdisjoint(days)]
    # DuckDB reads a path as a pattern, and a folder's name may hold a bracket.
    if files := [glob.escape(str(path)) for path in paths]:
        connection.execute(table.statement("load"), day_parameters(days) | {"files": files})
