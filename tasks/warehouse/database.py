"""A connection to the warehouse that runs the files under sql/ and speaks polars."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import duckdb
import polars as pl

from stillhere import sql
from stillhere.tasks.warehouse import copies, migrations
from stillhere.tasks.warehouse.connections import DEFAULT_MEMORY_LIMIT, OFFLINE, connect

FILE_NAME = "stillhere.duckdb"
# Parsing takes a tenth of a small query's time, so each text is parsed once.
_parsed: dict[str, list[duckdb.Statement]] = {}

Rows = pl.DataFrame | duckdb.DuckDBPyRelation
T = TypeVar("T")


def quote(name: str) -> str:
    """A table or column name, with any schema before it, as an SQL identifier."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in name.split("."))


class Warehouse:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.execute("warehouse/session")
        self.execute("sources/cells")

    @classmethod
    def open(
        cls, path: Path, *, read_only: bool = False, memory_limit: str = DEFAULT_MEMORY_LIMIT
    ) -> Self:
        """Open the warehouse. A writer creates it, or brings it up to this version's format."""
        if not read_only:
            path.parent.mkdir(parents=True, exist_ok=True)
        connection = connect(path, read_only=read_only, memory_limit=memory_limit)
        try:
            is_older = 0 < migrations.stored_version(connection) < migrations.latest_version()
            migrations.migrate(connection, path, read_only=read_only)
        except BaseException:
            connection.close()
            raise
        if is_older:
            # A migration may have deleted what must not be kept.
            connection.close()
            copies.scrub(path)
            connection = connect(path, memory_limit=memory_limit)
        return cls(connection)

    @classmethod
    def in_memory(cls) -> Self:
        connection = duckdb.connect(config=OFFLINE)
        migrations.migrate(connection, None)
        return cls(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.begin()
        try:
            yield
        except BaseException:
            # After a fatal error, such as a full disk, there is nothing left to roll back.
            with suppress(duckdb.Error):
                self.connection.rollback()
            raise
        self.connection.commit()

    @contextmanager
    def checkpointing(self) -> Iterator[None]:
        """While the block reads, write out what is committed, as closing would on one core."""
        with self.connection.cursor() as own, ThreadPoolExecutor(1) as aside:
            done = aside.submit(own.execute, "CHECKPOINT")
            try:
                yield
            finally:
                # If this failed, it is why the block's reads did.
                done.result()

    def query(self, name: str, /, **inputs: Any) -> pl.DataFrame:
        """Run a file under sql/ and return its last statement's rows.

        The inputs are those of the file's line ``-- Takes:``, no more and no fewer.
        """
        return self.relation(name, **inputs).pl()

    def execute(self, name: str, /, **inputs: Any) -> duckdb.DuckDBPyConnection:
        """Run a file under sql/, with inputs as for :meth:`query`. Its rows can be fetched."""
        statements, tables = self._prepared(name, inputs)
        for statement, parameters in statements:
            _among(tables, self.connection.execute, statement, parameters=parameters)
        return self.connection

    def returned(self, name: str, /, **inputs: Any) -> list[dict[str, Any]]:
        """The rows of a change that ends with RETURNING."""
        done = self.execute(name, **inputs)
        columns = [column[0] for column in done.description]
        return [dict(zip(columns, row, strict=True)) for row in done.fetchall()]

    def relation(self, name: str, /, **inputs: Any) -> duckdb.DuckDBPyRelation:
        """Like :meth:`query`, but lazy, for rows too many to hold in memory."""
        [*preparations, (last, last_parameters)], tables = self._prepared(name, inputs)
        for statement, parameters in preparations:
            _among(tables, self.connection.execute, statement, parameters=parameters)
        return _among(tables, self.connection.sql, last, params=last_parameters)

    def run(self, statement: str, /, **inputs: Any) -> duckdb.DuckDBPyConnection:
        """Run a statement that is too short for a file, with rows as tables and the rest bound."""
        tables = {key: value for key, value in inputs.items() if isinstance(value, Rows)}
        parameters = {key: value for key, value in inputs.items() if key not in tables}
        return _among(_readable(tables), self.connection.execute, statement, parameters=parameters)

    @contextmanager
    def temporary(self, name: str, rows: Rows) -> Iterator[duckdb.DuckDBPyRelation]:
        """A table that starts with these rows and can spill to disk, for the length of the block.

        A query that reads it declares it, and is given it, like any other input.
        """
        self.run(f"CREATE OR REPLACE TEMP TABLE {quote(name)} AS FROM given", given=rows)
        try:
            yield self.connection.table(name)
        finally:
            # An aborted transaction refuses this too, and its own error is the one to show.
            with suppress(duckdb.Error):
                self.connection.execute(f"DROP TABLE IF EXISTS temp.{quote(name)}")

    def of_date(self, table: str, as_of: date) -> pl.DataFrame:
        return self.query("warehouse/of_date", table=table, as_of=as_of)

    def has_rows(self, table: str) -> bool:
        return bool(self.connection.sql(f"FROM {quote(table)} LIMIT 1").fetchall())

    def insert(self, table: str, rows: Rows) -> int:
        """Add rows, matching columns by name, and say how many there were."""
        return self.run(f"INSERT INTO {quote(table)} BY NAME FROM given", given=rows).fetchall()[0][
            0
        ]

    def delete(self, table: str, scope: pl.DataFrame) -> None:
        """Delete the rows that equal a row of ``scope`` in all of its columns."""
        if scope.is_empty():
            return
        same = " AND ".join(
            f"stored.{quote(column)} IS NOT DISTINCT FROM scope.{quote(column)}"
            for column in scope.columns
        )
        self.run(
            f"DELETE FROM {quote(table)} AS stored USING scope WHERE {same}", scope=scope.unique()
        )

    def replace(self, table: str, rows: pl.DataFrame, scope: pl.DataFrame) -> None:
        self.delete(table, scope)
        if not rows.is_empty():
            self.insert(table, rows)

    def refill(self, table: str, rows: pl.DataFrame) -> None:
        self.connection.execute(f"DELETE FROM {quote(table)}")
        if not rows.is_empty():
            self.insert(table, rows)

    def _prepared(
        self, name: str, inputs: dict[str, Any]
    ) -> tuple[list[tuple[duckdb.Statement, dict[str, Any]]], dict[str, Any]]:
        """A file's statements, each with its parameters, and the tables that it is given."""
        takes, text = sql.takes(name), sql.read(name)
        if inputs.keys() != takes.keys():
            raise TypeError(f"sql/{name}.sql takes {sorted(takes)}, not {sorted(inputs)}.")
        if names := [key for key in takes if takes[key].startswith("{")]:
            text = text.format_map({key: _spelled(inputs[key]) for key in names})
        if text not in _parsed:
            _parsed[text] = self.connection.extract_statements(text)
        statements = [
            (each, {key: inputs[key] for key in each.named_parameters}) for each in _parsed[text]
        ]
        return statements, _readable({key: inputs[key] for key in takes if takes[key] == key})


def _spelled(name: str | duckdb.Expression) -> str:
    return quote(name) if isinstance(name, str) else str(name)


def _readable(tables: dict[str, Rows]) -> dict[str, Any]:
    """DuckDB gets a view of a frame's text, and no copy."""
    as_it_is = pl.CompatLevel.newest()
    return {
        name: rows.to_arrow(compat_level=as_it_is) if isinstance(rows, pl.DataFrame) else rows
        for name, rows in tables.items()
    }


def _among(tables: dict[str, Any], method: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Call DuckDB from a scope whose variables are these tables.

    It looks there for any table that it does not store. So only this statement sees them, nothing
    is left to clear up, and each costs a third of what a registered view does.
    """
    return eval("_call()", {"_call": partial(method, *arguments, **options)}, tables)
