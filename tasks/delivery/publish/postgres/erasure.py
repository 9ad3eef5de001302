"""After an erasure, rewriting the files and the statistics in which deleted rows linger.

The row of _digests about itself says how many erasures there have been, and how far the last got.
"""

import time
from collections.abc import Iterable

import psycopg

from stillhere import sql
from stillhere.tasks.base.errors import TransientError
from stillhere.tasks.delivery.publish.postgres import sent
from stillhere.tasks.delivery.publish.tables import Table
from stillhere.tasks.warehouse.database import quote

WAIT_SECONDS = 20


def note_deletion(connection: psycopg.Connection, erasures: int) -> None:
    """Call it in the transaction that deletes the rows."""
    if erasures and _progress(connection) not in (f"{erasures} deleted", f"{erasures} scrubbed"):
        sent.record(connection, sent.TABLE, f"{erasures} deleted", {})


def scrub(connection: psycopg.Connection, tables: Iterable[Table], erasures: int) -> None:
    if _progress(connection) != f"{erasures} deleted":
        return
    _outwait_older_snapshots(connection)
    for table in tables:
        if "student_id" in table.column_names and not table.definition:
            connection.execute(f"VACUUM (FULL, ANALYZE) {quote(table.name)}")
    sent.record(connection, sent.TABLE, f"{erasures} scrubbed", {})


def _progress(connection: psycopg.Connection) -> str:
    return sent.read(connection).get(sent.TABLE, ("", {}))[0]


def _outwait_older_snapshots(connection: psycopg.Connection) -> None:
    """VACUUM FULL copies any deleted row that an open snapshot or a standby could still see."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        connection.execute(f"VACUUM (FREEZE) {sent.TABLE}")
        if connection.execute(sql.read("publish/postgres/deletion_is_past")).fetchall()[0][0]:
            return
        if time.monotonic() > deadline:
            raise TransientError(
                "PostgreSQL has the new rows, but erased ones are still in its files, because a "
                "transaction or a standby from before the erasure can still see them. End that "
                "transaction (see pg_stat_activity), and the next run finishes the erasure."
            )
        time.sleep(0.5)
