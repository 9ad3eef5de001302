"""A Moodle site as its database, read a page at a time along each table's primary key."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest.memory import Cursor
from stillhere.tasks.sources.moodle import needs
from stillhere.tasks.sources.moodle.site import ESSENTIAL, EXTRACT_ONLY, LOG, Reader, Table
from stillhere.tasks.sources.moodle.tables import NAMES
from stillhere.tasks.sources.queries.database import Server
from stillhere.tasks.sources.queries.increments import resume_after

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# Each page has a transaction of its own, so that none holds up a vacuum.
PAGE_ROWS = 50_000
PAGE_SECONDS = 600
# The tables that only grow, each with its indexed time.
APPEND_ONLY = {LOG.name: "timecreated", "grade_grades_history": "timemodified"}
# An export may have been filtered already, but a database has not. Without these, a teacher's
# clicks would pass for a student's, or a suspended student for an active one.
VITAL = {"id", "eventname", "realuserid", "origin", "anonymous", "archetype", "status", "idnumber"}


class Database:
    def __init__(self, intake: "Intake", server: Server, prefix: str, overlap_rows: int) -> None:
        self.prefix = prefix
        self._intake = intake
        self._server = server
        self._overlap_rows = overlap_rows
        names = [prefix + name for name in (LOG.name, *NAMES)]
        self._granted: dict[str, set[str]] = {}
        for table, column in server.ask(partial(_granted_columns, names)):
            self._granted.setdefault(table.removeprefix(prefix), set()).add(column)
        for name in ESSENTIAL:
            if not self.has(name):
                raise DataError(
                    f"The account in {server.url_env} sees no table {prefix}{name}; "
                    "grant SELECT on it, or correct the source's prefix."
                )
        self.withheld = self._find_withheld()

    def has(self, name: str) -> bool:
        return name in self._granted

    def changed(self, name: str) -> bool:
        return True

    def read(self, table: Table, reader: Reader) -> set[str]:
        name = self.prefix + table.name
        columns = self._columns(table)
        remote = sa.table(name, *map(sa.column, columns))
        # Old marks mean nothing without the items that they are for, so they wait for them.
        is_read_on = table.name == LOG.name or self.has("grade_items")
        time = APPEND_ONLY.get(table.name) if is_read_on else None
        after = self._resume_after(table.name, remote, time) if time else 0
        while rows := self._server.ask(partial(_page, remote, after)):
            page = dict(zip(columns, map(pa.array, zip(*rows, strict=True)), strict=True))
            absent = {column: pa.nulls(len(rows)) for column in [*table.columns, "problem"]}
            whole = pa.table(absent | page | {"row": page["id"]})
            reader([name], self._intake.db.connection.from_arrow(whole))
            after = page["id"][-1].as_py()
            if time:
                newest = pc.max(whole[time]).as_py()
                self._intake.memory.cursors[table.name] = Cursor(position=after, check=newest)
        return set(table.columns) - set(columns)

    def _find_withheld(self) -> set[tuple[str, str]]:
        exists = {
            (table, column): self._server.ask(partial(_exists, self.prefix + table, column))
            for table, column in chain(*needs.NEWER_COLUMNS)
            if column not in self._granted.get(table, [column])
        }
        if hidden := [f"{self.prefix}{t}.{c}" for (t, c), found in exists.items() if found is None]:
            message = (
                f"The database does not tell whether it has {', '.join(hidden)}, which change "
                "deadlines in newer Moodles. Try to grant each, as docs/reference/moodle.md shows."
            )
            self._intake.report(Finding("moodle_newer_columns", "info", message))
        return {column for column, found in exists.items() if found}

    def _columns(self, table: Table) -> list[str]:
        granted = self._granted[table.name]
        missing = sorted(set(table.columns) - granted - {EXTRACT_ONLY.get(table.name)})
        if {*table.required, *VITAL, APPEND_ONLY.get(table.name)}.intersection(missing):
            raise DataError(self._cannot_read(table, missing))
        if others := [name for name in missing if not needs.is_accounted_for(table.name, name)]:
            message = self._cannot_read(table, others)
            self._intake.report(Finding("moodle_columns_absent", "warning", message))
        return [column for column in table.columns if column in granted]

    def _cannot_read(self, table: Table, columns: list[str]) -> str:
        return (
            f"The account in {self._server.url_env} cannot read {', '.join(columns)} in "
            f"{self.prefix}{table.name}; grant SELECT on each."
        )

    def _resume_after(self, name: str, table: sa.TableClause, time: str) -> int:
        last, rows = self._intake.memory.cursors.get(name), self._overlap_rows
        return self._server.ask(lambda db: resume_after(db, table.c.id, table.c[time], last, rows))


def _page(table: sa.TableClause, after: int, connection: sa.Connection) -> Sequence[Sequence[Any]]:
    ids = table.c.id
    query = sa.select(table).where(ids > sa.literal(after, sa.BigInteger)).order_by(ids)
    with connection.execute(query.limit(PAGE_ROWS)) as result:
        # SQLAlchemy's own rows would add a third to the time.
        return result.cursor.fetchall()


def _exists(table: str, column: str, connection: sa.Connection) -> bool | None:
    """Whether a column that was not granted is there. None if the server will not say."""
    if connection.dialect.name == "postgresql":
        name, owner = sa.table("pg_attribute", sa.column("attname"), sa.column("attrelid")).c
        found = sa.select(name).where(owner == sa.func.to_regclass(table), name == column)
        return connection.scalar(found) is not None

    # Others refuse a column that is not granted and one that is not there in the same words. An
    # account that may read every column has been shown them all.
    try:
        connection.execute(sa.select(sa.text("*")).select_from(sa.table(table)).where(sa.false()))
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated:
            raise
        return None
    return False


def _granted_columns(tables: list[str], connection: sa.Connection) -> list[tuple[str, str]]:
    """Each column that the account may use, with its table."""
    names: list[sa.ColumnClause] = [
        sa.column("table_schema"),
        sa.column("table_name"),
        sa.column("column_name"),
    ]
    schema, table, column = sa.table("columns", *names, schema="information_schema").c
    match connection.dialect.name:
        case "postgresql":
            is_in_reach = schema == sa.any_(sa.func.current_schemas(False))
        case "mysql" | "mariadb":
            is_in_reach = schema == sa.func.database()
        case _:
            # SQLAlchemy's own list takes no account of grants.
            found = sa.inspect(connection).get_multi_columns(filter_names=tables)
            return [(name, each["name"]) for (_, name), its in found.items() for each in its]
    query = sa.select(table, column).where(is_in_reach, table.in_(tables))
    return [(name, its_column) for name, its_column in connection.execute(query)]
