"""The table _digests, in which PostgreSQL remembers what it was sent and what it must erase.

Erased rows linger in its files and statistics until those are rewritten. The table's row about
itself says how many erasures there have been, and how far the last got.
"""

import time
from collections.abc import Iterable

import psycopg
from psycopg.types.json import Jsonb

from stillhere import sql
from stillhere.tasks.base.errors import TransientError
from stillhere.tasks.delivery.publish.tables import Digests, Table
from stillhere.tasks.warehouse.database import quote

TABLE = "_digests"
ERASURE_WAIT_SECONDS = 20


def read(connection: psycopg.Connection) -> dict[str, tuple[str, Digests]]:
    rows = connection.execute(sql.read("publish/postgres/held"))
    return {name: (layout, digests) for name, layout, digests in rows}


def record(connection: psycopg.Connection, name: str, layout: str, digests: Digests) -> None:
    row = {"table_name": name, "layout": layout, "digests": Jsonb(digests)}
    connection.execute(sql.read("publish/postgres/record"), row)


def note_deletion(connection: psycopg.Connection, erasures: int) -> None:
    """Call it in the transaction that deletes the rows."""
    if erasures and _progress(connection) not in (f"{erasures} deleted", f"{erasures} scrubbed"):
        record(connection, TABLE, f"{erasures} deleted", {})


def scrub(connection: psycopg.Connection, tables: Iterable[Table], erasures: int) -> None:
    if _progress(connection) != f"{erasures} deleted":
        return
    _outwait_older_snapshots(connection)
    for table in tables:
        if "student_id" in table.column_names and not table.definition:
            connection.execute(f"VACUUM (FULL, ANALYZE) {quote(table.name)}")
    record(connection, TABLE, f"{erasures} scrubbed", {})


def _progress(connection: psycopg.Connection) -> str:
    return read(connection).get(TABLE, ("", {}))[0]


def _outwait_older_snapshots(connection: psycopg.Connection) -> None:
    """VACUUM FULL copies any deleted row that an open snapshot or a standby could still see."""
    deadline = time.monotonic() + ERASURE_WAIT_SECONDS
    while True:
        connection.execute(f"VACUUM (FREEZE) {TABLE}")
        if connection.execute(sql.read("publish/postgres/deletion_is_past")).fetchall()[0][0]:
            return
        if time.monotonic() > deadline:
            raise TransientError(
                "PostgreSQL has the new rows, but erased ones are still in its files, because a "
                "transaction or a standby from before the erasure can still see them. End that "
                "transaction (see pg_stat_activity), and the next run finishes the erasure."
            )
        time.sleep(0.5)
