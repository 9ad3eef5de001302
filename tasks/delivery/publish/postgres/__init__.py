"""Publishing to PostgreSQL, with each run's rows in one transaction."""

import json
import os
from collections.abc import Iterable

import psycopg

from stillhere import sql
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.delivery.publish.postgres import definitions, sent
from stillhere.tasks.delivery.publish.tables import Digests, Table, changed_days, day_parameters
from stillhere.tasks.settings.storage import PublishSettings
from stillhere.tasks.warehouse.database import Warehouse, quote

# The first with security_invoker.
_OLDEST_SERVER = 15
_BATCH_ROWS = 10_000
_CONNECT_SECONDS = 30
_REMEDIES: dict[type[psycopg.Error], str] = {
    psycopg.errors.InsufficientPrivilege: "Its user needs a schema of its own to write in.",
    psycopg.errors.DuplicateTable: "The schema has a table of the same name that stillhere did "
    "not make; choose another postgres_schema under [publish].",
    psycopg.errors.LockNotAvailable: "A reader's long transaction is in the way; end it.",
    psycopg.OperationalError: "It went away or stopped answering; check that it is up.",
    psycopg.errors.ReadOnlySqlTransaction: "The server is read-only; give the primary's address.",
}


def sync(
    db: Warehouse, tables: dict[Table, Digests], settings: PublishSettings, erasures: int
) -> None:
    # The driver's messages can quote a row or a part of the address, so none is passed on.
    with _connect(settings) as connection:
        try:
            with connection.transaction():
                _define(connection, tables, settings.postgres_schema)
            with connection.transaction():
                _write(db, tables, connection)
                sent.note_deletion(connection, erasures)
            sent.scrub(connection, tables, erasures)
        except psycopg.Error as error:
            kind = TransientError if isinstance(error, psycopg.OperationalError) else StillhereError
            remedy = _REMEDIES.get(type(error), "The server's log says more.")
            raise kind(
                f"PostgreSQL refused the write to schema {settings.postgres_schema} "
                f"({type(error).__name__}) and keeps its last good rows. {remedy} "
                "It catches up at the next run."
            ) from None


def check(settings: PublishSettings) -> None:
    _connect(settings).close()


def _connect(settings: PublishSettings) -> psycopg.Connection:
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
        connection = psycopg.connect(
            url,
            autocommit=True,
            connect_timeout=_CONNECT_SECONDS,
            keepalives_idle=_CONNECT_SECONDS,
            client_encoding="utf8",
        )
    except psycopg.ProgrammingError:
        raise wrong_address from None
    except psycopg.OperationalError:
        raise TransientError(
            f"Could not log in to the PostgreSQL server in {variable}. Check that it is up, and "
            "the address's host, database, user and password. It catches up at the first "
            "run that reaches it."
        ) from None
    timeouts.limit_postgres(connection, timeouts.STATEMENT_SECONDS)
    if connection.info.server_version < _OLDEST_SERVER * 10_000:
        connection.close()
        raise SettingsError(
            f"The server in {variable} must be PostgreSQL {_OLDEST_SERVER} or later, since an "
            "older one would let latest_scores bypass row policies. Upgrade it."
        )
    return connection


def _define(connection: psycopg.Connection, tables: Iterable[Table], schema: str) -> None:
    """A new column shuts readers out until it is committed, so the rows are sent afterwards."""
    begun = connection.execute(sql.read("publish/postgres/begin"), {"schema": schema}).fetchall()
    if not begun[0][0]:
        connection.execute(f"CREATE SCHEMA {quote(schema)}")
    connection.execute(sql.read("publish/postgres/digests"))
    # While this waits for one reader, all later ones wait behind it.
    connection.execute("SET LOCAL lock_timeout = '10s'")
    held = sent.read(connection)
    for table in tables:
        layout, digests = held.get(table.name, ("", {}))
        if layout == table.layout:
            continue
        if not layout.startswith(table.shape):
            definitions.define(connection, table, exists=table.name in held)
            digests = dict.fromkeys(digests, "")
        definitions.describe(connection, table)
        sent.record(connection, table.name, table.layout, digests)


def _write(db: Warehouse, tables: dict[Table, Digests], connection: psycopg.Connection) -> None:
    held = sent.read(connection)
    for table, digests in tables.items():
        layout, old = held[table.name]
        if table.definition or old == digests:
            continue
        _replace_days(db, connection, table, changed_days(old, digests))
        if not old:
            # Autovacuum would get to it, but not before the first dashboard does.
            connection.execute(f"ANALYZE {quote(table.name)}")
        sent.record(connection, table.name, layout, digests)


def _replace_days(
    db: Warehouse, connection: psycopg.Connection, table: Table, days: list[str]
) -> None:
    day = quote(table.day_column) if table.day_column else "CAST(NULL AS DATE)"
    delete = sql.read("publish/postgres/delete").format(table=quote(table.name), day=day)
    connection.execute(delete, day_parameters(days))
    rows = table.run(db, "rows", **day_parameters(days))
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
