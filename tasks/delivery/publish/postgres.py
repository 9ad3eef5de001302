"""Publishing to PostgreSQL, in one transaction per run."""

import json
import os

import psycopg
from psycopg.sql import Literal
from psycopg.types.json import Jsonb

from stillhere import sql
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.delivery.publish.tables import Digests, Table, changed_days, day_parameters
from stillhere.tasks.settings.storage import PublishSettings
from stillhere.tasks.warehouse.database import Warehouse, quote

# DuckDB's types that PostgreSQL knows by another name, or as another type.
_TYPES = {
    "BLOB": "bytea",
    "DOUBLE": "double precision",
    "FLOAT": "real",
    "JSON": "jsonb",
    "TINYINT": "smallint",
    "VARCHAR": "text",
}
# The table of digests. Its row about itself says how many erasures have been scrubbed.
_OWN_TABLE = "_digests"
_BATCH_ROWS = 10_000
_CONNECT_SECONDS = 30
_REMEDIES: dict[type[psycopg.Error], str] = {
    psycopg.errors.InsufficientPrivilege: "Its user needs a schema of its own to write in.",
    psycopg.errors.DuplicateTable: "The schema has a table of the same name that stillhere did "
    "not make; choose another postgres_schema under [publish].",
    psycopg.errors.DependentObjectsStillExist: "A view has new columns; drop the views that "
    "depend on it, run again, and create them anew.",
    psycopg.errors.ReadOnlySqlTransaction: "The server is read-only; give the primary's address.",
}


def sync(
    db: Warehouse, tables: dict[Table, Digests], settings: PublishSettings, erasures: int
) -> None:
    # The driver's messages can quote a row or a part of the address, so none is passed on.
    with connect(settings) as connection:
        try:
            with connection.transaction():
                _write(db, tables, connection, settings.postgres_schema)
            _scrub(connection, list(tables), erasures)
        except psycopg.Error as error:
            kind = TransientError if isinstance(error, psycopg.OperationalError) else StillhereError
            remedy = _REMEDIES.get(type(error), "The server's log says more.")
            raise kind(
                f"PostgreSQL refused the write to schema {settings.postgres_schema} "
                f"({type(error).__name__}) and keeps its last good rows. {remedy} "
                "published/ is up to date, and PostgreSQL catches up at the next run."
            ) from None


def connect(settings: PublishSettings) -> psycopg.Connection:
    variable = settings.postgres_url_env
    wrong_address = SettingsError(
        f"Set the environment variable {variable}, which [publish] names, to an address like "
        "postgresql://USER:PASSWORD@HOST/DATABASE, with any @, / or % in the password "
        "percent-encoded."
    )
    url = os.environ.get(variable or "", "").strip()
    if not url.startswith(("postgresql://", "postgres://")):
        raise wrong_address
    try:
        return psycopg.connect(
            url, autocommit=True, connect_timeout=_CONNECT_SECONDS, client_encoding="utf8"
        )
    except psycopg.ProgrammingError:
        raise wrong_address from None
    except psycopg.OperationalError:
        raise TransientError(
            f"Could not log in to the PostgreSQL server in {variable}. Check that it is up, and "
            "the address's host, database, user and password. It catches up at the first "
            "run that reaches it."
        ) from None


def _write(
    db: Warehouse, tables: dict[Table, Digests], connection: psycopg.Connection, schema: str
) -> None:
    begun = connection.execute(sql.read("publish/postgres/begin"), {"schema": schema}).fetchall()
    if not begun[0][0]:
        connection.execute(f"CREATE SCHEMA {quote(schema)}")
    held = _held(connection)
    for table, digests in tables.items():
        layout, old = held.get(table.name, (None, {}))
        if layout != table.layout:
            _define(connection, table, exists=layout is not None)
            old = dict.fromkeys(old, "")
        elif old == digests:
            continue
        if not table.definition:
            _replace_days(db, connection, table, changed_days(old, digests))
            if not old:
                # Autovacuum would get to it, but not before the first dashboard does.
                connection.execute(f"ANALYZE {quote(table.name)}")
        _record(connection, table.name, table.layout, digests)


def _scrub(connection: psycopg.Connection, tables: list[Table], erasures: int) -> None:
    """After an erasure, rewrite the files and the statistics in which deleted rows linger."""
    scrubbed, _ = _held(connection).get(_OWN_TABLE, ("0", {}))
    if scrubbed != str(erasures):
        for table in tables:
            if "student_id" in table.column_names and not table.definition:
                connection.execute(f"VACUUM (FULL, ANALYZE) {quote(table.name)}")
        _record(connection, _OWN_TABLE, str(erasures), {})


def _held(connection: psycopg.Connection) -> dict[str, tuple[str, Digests]]:
    rows = connection.execute(sql.read("publish/postgres/held")).set_result(-1)
    return {name: (layout, digests) for name, layout, digests in rows}


def _record(connection: psycopg.Connection, name: str, layout: str, digests: Digests) -> None:
    row = {"table_name": name, "layout": layout, "digests": Jsonb(digests)}
    connection.execute(sql.read("publish/postgres/record"), row)


def _define(connection: psycopg.Connection, table: Table, *, exists: bool) -> None:
    """Create a table, or add its new columns in place so that grants and users' views survive."""
    name = quote(table.name)
    if table.definition:
        if exists:
            connection.execute(f"DROP VIEW {name}")
        connection.execute(f"CREATE VIEW {name} AS {table.definition}")
    else:
        if not exists:
            connection.execute(f"CREATE TABLE {name} ()")
        additions = ", ".join(
            f"ADD COLUMN IF NOT EXISTS {quote(column.name)} {_type(column.type)}"
            for column in table.columns
        )
        connection.execute(f"ALTER TABLE {name} {additions}")
        if table.day_column and not exists:
            day = quote(table.day_column)
            connection.execute(f"CREATE INDEX ON {name} ({day})")
            if {"course_id", "student_id"} <= set(table.column_names):
                connection.execute(f"CREATE INDEX ON {name} (course_id, {day}, student_id)")
    for subject, comment in table.comments.items():
        connection.execute(f"COMMENT ON {subject} IS {Literal(comment).as_string(connection)}")


def _type(duckdb_type: str) -> str:
    element, bracket, rest = duckdb_type.partition("[")
    return _TYPES.get(element, element) + bracket + rest


def _replace_days(
    db: Warehouse, connection: psycopg.Connection, table: Table, days: list[str]
) -> None:
    connection.execute(table.statement("postgres/delete"), day_parameters(days))
    rows = db.connection.execute(table.statement("rows"), day_parameters(days))
    names = ", ".join(map(quote, table.column_names))
    documents = [index for index, column in enumerate(table.columns) if column.type == "JSON"]
    with connection.cursor().copy(f"COPY {quote(table.name)} ({names}) FROM STDIN") as copy:
        while batch := rows.fetchmany(_BATCH_ROWS):
            for row in map(list, batch):
                for index in documents:
                    row[index] = row[index] and _strict_json(row[index])
                copy.write_row(row)


def _strict_json(text: str) -> str:
    """DuckDB's JSON may hold NaN and Infinity. PostgreSQL's may not, so they become null."""
    return json.dumps(json.loads(text, parse_constant=lambda _: None))
