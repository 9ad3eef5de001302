"""Creating the tables and views in PostgreSQL, and changing them in place.

Nothing is ever dropped, so grants, row policies and users' own views survive an upgrade.
"""

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from stillhere import sql
from stillhere.tasks.delivery.publish.tables import Table
from stillhere.tasks.warehouse.database import quote

# DuckDB's types that PostgreSQL knows by another name, or as another type.
_TYPES = {
    "BLOB": "bytea",
    "DOUBLE": "double precision",
    "FLOAT": "real",
    "JSON": "jsonb",
    "TINYINT": "smallint",
    "VARCHAR": "text",
}


def define(connection: psycopg.Connection, table: Table, *, exists: bool) -> None:
    """Without `exists`, it fails on a table of the same name, which must be someone else's."""
    asked = {"name": table.name}
    found = connection.execute(sql.read("publish/postgres/columns"), asked).fetchall()
    types: dict[str, str] = dict(found) if exists else {}
    if table.definition:
        _define_view(connection, table, types)
        _keep_readers(connection, table)
    else:
        if not exists:
            connection.execute(f"CREATE TABLE {quote(table.name)} ()")
        _add_columns(connection, table, types)
        if not exists:
            _index(connection, table)


def describe(connection: psycopg.Connection, table: Table) -> None:
    for subject, comment in table.comments.items():
        connection.execute(f"COMMENT ON {subject} IS {Literal(comment).as_string(connection)}")


def _define_view(connection: psycopg.Connection, table: Table, types: dict[str, str]) -> None:
    # A view can be replaced only by one that begins with the same columns.
    columns = [
        f"CAST({quote(name) if name in table.column_names else 'NULL'} AS {type}) AS {quote(name)}"
        for name, type in types.items()
    ] + [quote(name) for name in table.column_names if name not in types]
    # Without security_invoker it would read as its owner, to whom row policies do not apply.
    connection.execute(
        f"CREATE {'OR REPLACE' if types else ''} VIEW {quote(table.name)} "
        f"WITH (security_invoker = true) "
        f"AS SELECT {', '.join(columns)} FROM ({table.definition}) AS definition"
    )


def _keep_readers(connection: psycopg.Connection, view: Table) -> None:
    """A view may now read a new one. Granting that shows nobody more, as it reads as they do."""
    missing = connection.execute(sql.read("publish/postgres/missing_grants"), {"name": view.name})
    for name, role in missing.fetchall():
        grantee = Identifier(role) if role else SQL("PUBLIC")
        connection.execute(SQL("GRANT SELECT ON {} TO {}").format(Identifier(name), grantee))


def _add_columns(connection: psycopg.Connection, table: Table, types: dict[str, str]) -> None:
    additions = [
        f"ADD COLUMN {quote(column.name)} {_type(column.type)}"
        for column in table.columns
        if column.name not in types
    ]
    if additions:
        connection.execute(f"ALTER TABLE {quote(table.name)} {', '.join(additions)}")


def _index(connection: psycopg.Connection, table: Table) -> None:
    if table.day_column:
        name, day = quote(table.name), quote(table.day_column)
        connection.execute(f"CREATE INDEX ON {name} ({day})")
        if {"course_id", "student_id"} <= set(table.column_names):
            connection.execute(f"CREATE INDEX ON {name} (course_id, {day}, student_id)")


def _type(duckdb_type: str) -> str:
    element, bracket, rest = duckdb_type.partition("[")
    return _TYPES.get(element, element) + bracket + rest
