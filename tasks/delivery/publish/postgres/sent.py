"""The table _digests, in which PostgreSQL remembers what it was sent."""

import psycopg
from psycopg.types.json import Jsonb

from stillhere import sql
from stillhere.tasks.delivery.publish.tables import Digests

TABLE = "_digests"


def read(connection: psycopg.Connection) -> dict[str, tuple[str, Digests]]:
    rows = connection.execute(sql.read("publish/postgres/held"))
    return {name: (layout, digests) for name, layout, digests in rows}


def record(connection: psycopg.Connection, name: str, layout: str, digests: Digests) -> None:
    row = {"table_name": name, "layout": layout, "digests": Jsonb(digests)}
    connection.execute(sql.read("publish/postgres/record"), row)
