"""The copy of Canvas that `dap syncdb` keeps in PostgreSQL, MySQL or SQL Server."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from stillhere.tasks.sources.canvas.tables import LOG, namespace_of
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.queries.database import connect, save
from stillhere.tasks.sources.queries.increments import latest_rows

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


def pull(
    intake: "Intake", url_env: str, wanted: dict[str, Columns]
) -> tuple[dict[str, dict[str, Path]], dict[str, datetime]]:
    """Save the wanted columns of each table that is there as a file, and say how fresh each is."""
    files = {}
    with connect(url_env, intake.settings.root) as connection:
        for name, columns in wanted.items():
            table = _table(connection, namespace_of(name), name)
            if table is None:
                continue
            header = columns.header([table.c.keys()])
            columns.check(header)
            query = _select(table, [table.c[place] for [place] in header.places.values()])
            if name == LOG:
                query = latest_rows(intake, connection, query, table.c.timestamp)
            files[name] = {name: intake.scratch / f"{name}.parquet"}
            save(connection, query, files[name][name], intake.today)
        return files, _sync_times(connection)


def _table(connection: sa.Connection, namespace: str, name: str) -> sa.Table | None:
    """MySQL has no schemas within a database, so there the namespace is a prefix."""
    database = sa.inspect(connection)
    if database.has_table(f"{namespace}__{name}"):
        return sa.Table(f"{namespace}__{name}", sa.MetaData(), autoload_with=connection)
    if database.has_schema(namespace) and database.has_table(name, namespace):
        return sa.Table(name, sa.MetaData(), schema=namespace, autoload_with=connection)
    return None


def _select(table: sa.Table, columns: list[sa.ColumnElement]) -> sa.Select:
    """The client stores some words, such as a request's action, as ids in a table of their own."""
    joined: sa.FromClause = table
    cells: list[sa.ColumnElement] = []
    for column in columns:
        parents = (key.column.table for key in column.foreign_keys)
        if words := [each.alias() for each in parents if set(each.c.keys()) == {"id", "value"}]:
            joined = joined.outerjoin(words[0], words[0].c.id == column)
        cells.append(words[0].c.value.label(column.name) if words else column)
    return sa.select(*cells).select_from(joined)


def _sync_times(connection: sa.Connection) -> dict[str, datetime]:
    """The moment that each table has reached. One with no changes may keep an old one."""
    syncs = _table(connection, "instructure_dap", "table_sync")
    if syncs is None:
        return {}
    query = sa.select(syncs.c.source_table, syncs.c.timestamp)
    if "source_namespace" in syncs.c:
        query = query.where(syncs.c.source_namespace.in_(["canvas", "canvas_logs"]))
    return {
        name: time.replace(tzinfo=time.tzinfo or UTC) for name, time in connection.execute(query)
    }
