"""Bringing a warehouse file to the schema in sql/schema.

A new file is built straight from it. An older one goes through the numbered files under
sql/migrations, which add, rename and drop tables and columns, and move rows. Everything else
(column order, types, NOT NULL, views and descriptions) is then taken from sql/schema.
"""

import shutil
from pathlib import Path

import duckdb

from stillhere import sql
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.files import replacing
from stillhere.tasks.warehouse import schema

FOLDER = sql.FOLDER / "migrations"


def steps() -> dict[int, Path]:
    """Each migration, under the format version that it leads to."""
    return {int(file.name[:4]): file for file in sorted(FOLDER.glob("*.sql"))}


def latest_version() -> int:
    return max(steps())


def stored_version(connection: duckdb.DuckDBPyConnection) -> int:
    try:
        return connection.execute("SELECT max(version) FROM schema_version").fetchall()[0][0]
    except duckdb.CatalogException:
        return 0


def migrate(
    connection: duckdb.DuckDBPyConnection, path: Path | None, *, read_only: bool = False
) -> None:
    """Apply each missing step in its own transaction, after copying the file to backups/."""
    stored, latest = stored_version(connection), latest_version()
    if stored > latest:
        raise StillhereError(
            f"{path} was written by a newer stillhere (format {stored}; this one reads up to "
            f"{latest}). Upgrade stillhere, or restore a backup made by this version."
        )
    if read_only:
        if stored < latest:
            raise StillhereError(f"{path} has an older format. `stillhere run` will upgrade it.")
    elif not stored:
        connection.begin()
        schema.create(connection)
        _record(connection, latest, schema.digest())
        connection.commit()
    elif stored < latest or _stored_digest(connection) != schema.digest():
        if path and stored < latest:
            _back_up(connection, path, stored)
        _upgrade(connection, stored)


def _upgrade(connection: duckdb.DuckDBPyConnection, stored: int) -> None:
    for version, file in steps().items():
        if version > stored:
            connection.begin()
            connection.execute(file.read_text(encoding="utf-8"))
            _record(connection, version, None)
            connection.commit()
    connection.begin()
    with duckdb.connect() as fresh:
        schema.create(fresh)
        for definition in schema.stored():
            _conform(connection, definition, fresh)
    _record(connection, latest_version(), schema.digest())
    connection.commit()


def _conform(
    connection: duckdb.DuckDBPyConnection,
    definition: schema.Definition,
    fresh: duckdb.DuckDBPyConnection,
) -> None:
    name = definition.name
    if definition.kind == "VIEW":
        connection.execute(f"DROP VIEW IF EXISTS {name}")
        definition.create(connection)
    elif _layout(connection, name) != _layout(fresh, name):
        if set(connection.table(name).columns) != set(fresh.table(name).columns):
            raise ValueError(f"No migration gives {name} the columns that sql/schema does.")
        before = f"{name}_before"
        connection.execute(f"ALTER TABLE {name} RENAME TO {before.rpartition('.')[2]}")
        definition.create(connection)
        connection.execute(f"INSERT INTO {name} BY NAME FROM {before}; DROP TABLE {before}")
    definition.describe(connection)


def _layout(connection: duckdb.DuckDBPyConnection, table: str) -> list[tuple[str, ...]]:
    return connection.execute("FROM pragma_table_info(?)", [table]).fetchall()


def _stored_digest(connection: duckdb.DuckDBPyConnection) -> str | None:
    return connection.execute("SELECT schema_digest FROM schema_version").fetchall()[0][0]


def _record(connection: duckdb.DuckDBPyConnection, version: int, digest: str | None) -> None:
    connection.execute("DELETE FROM schema_version")
    connection.execute("INSERT INTO schema_version VALUES (?, ?)", [version, digest])


def _back_up(connection: duckdb.DuckDBPyConnection, path: Path, version: int) -> None:
    backup = path.parent.parent / "backups" / f"format-{version}.duckdb"
    connection.execute("CHECKPOINT")
    with replacing(backup) as draft:
        shutil.copy(path, draft)
