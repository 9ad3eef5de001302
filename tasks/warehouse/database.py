"""A connection to the warehouse that runs the files under sql/ and speaks polars."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl

from stillhere import sql
from stillhere.tasks.base.errors import DamagedFileError, StillhereError, TransientError
from stillhere.tasks.warehouse import migrations

FILE_NAME = "stillhere.duckdb"
# DuckDB would otherwise download an extension the first time that a query names one.
OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
DEFAULT_MEMORY_LIMIT = "1500MB"

_DAMAGE = re.compile(
    "Corrupt (database|WAL)|not a valid DuckDB|Could not read (enough|all) bytes|replaying WAL"
)
_view_numbers = itertools.count()
# Each file's statements, with the names of their parameters.
_parsed: dict[str, list[tuple[str, list[str]]]] = {}


def quote(name: str) -> str:
    """A table or column name, with any schema before it, as an SQL identifier."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in name.split("."))


def connect(
    path: Path, *, read_only: bool = False, memory_limit: str = DEFAULT_MEMORY_LIMIT
) -> duckdb.DuckDBPyConnection:
    if path.exists() and not os.access(path, os.R_OK if read_only else os.R_OK | os.W_OK):
        raise StillhereError(f"{path} cannot be opened by this user; correct its permissions.")
    config = OFFLINE | {"memory_limit": memory_limit}
    try:
        return duckdb.connect(path, read_only=read_only, config=config)
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise TransientError(
                f"Another program has {path} open. Close it and try again; "
                "dashboards should read published/stillhere.duckdb instead."
            ) from None
        if is_damage(error):
            raise DamagedFileError(f"{path} cannot be opened: it is damaged.") from None
        raise


def is_damage(error: BaseException) -> bool:
    """Whether DuckDB is complaining of a file's contents, and not of the disk or the memory."""
    return isinstance(error, duckdb.SerializationException) or bool(_DAMAGE.search(str(error)))


class Warehouse:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        connection.execute(sql.read("warehouse/session"))

    @classmethod
    def open(
        cls, path: Path, *, read_only: bool = False, memory_limit: str = DEFAULT_MEMORY_LIMIT
    ) -> Self:
        """Open the warehouse. A writer creates it, or brings it up to this version's format."""
        if not read_only:
            path.parent.mkdir(parents=True, exist_ok=True)
        connection = connect(path, read_only=read_only, memory_limit=memory_limit)
        try:
            migrations.migrate(connection, path, read_only=read_only)
        except BaseException:
            connection.close()
            raise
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

    def query(self, name: str, /, **inputs: Any) -> pl.DataFrame:
        """Run a file under sql/ and return its last statement's rows.

        The inputs are those of the file's line ``-- Takes:``, no more and no fewer.
        """
        with self._frames(_checked(name, inputs)):
            return self._run(name, inputs).pl()

    def execute(self, name: str, /, **inputs: Any) -> None:
        """Run a file under sql/, with inputs as for :meth:`query`."""
        with self._frames(_checked(name, inputs)):
            for statement, parameters in self._statements(name, inputs):
                self.connection.execute(statement, parameters)

    def relation(self, name: str, /, **inputs: Any) -> duckdb.DuckDBPyRelation:
        """Like :meth:`query`, but lazy, for rows too many to hold in memory.

        The frames among the inputs stay registered under their names.
        """
        for key, frame in _frames_among(_checked(name, inputs)).items():
            self.connection.register(key, frame)
        return self._run(name, inputs)

    def has_rows(self, table: str) -> bool:
        return bool(self.connection.sql(f"FROM {quote(table)} LIMIT 1").fetchall())

    def insert(self, table: str, rows: pl.DataFrame | duckdb.DuckDBPyRelation) -> int:
        """Add rows, matching columns by name, and say how many there were."""
        with self.view_of(rows) as view:
            statement = f"INSERT INTO {quote(table)} BY NAME FROM {view}"
            return self.connection.execute(statement).fetchall()[0][0]

    def delete(self, table: str, scope: pl.DataFrame) -> None:
        """Delete the rows that equal a row of ``scope`` in all of its columns."""
        if scope.is_empty():
            return
        same = " AND ".join(
            f"stored.{quote(column)} IS NOT DISTINCT FROM scope.{quote(column)}"
            for column in scope.columns
        )
        with self.view_of(scope.unique()) as view:
            self.connection.execute(
                f"DELETE FROM {quote(table)} AS stored USING {view} AS scope WHERE {same}"
            )

    def replace(self, table: str, rows: pl.DataFrame, scope: pl.DataFrame) -> None:
        self.delete(table, scope)
        if not rows.is_empty():
            self.insert(table, rows)

    def refill(self, table: str, rows: pl.DataFrame) -> None:
        self.connection.execute(f"DELETE FROM {quote(table)}")
        self.insert(table, rows)

    @contextmanager
    def view_of(self, rows: pl.DataFrame | duckdb.DuckDBPyRelation) -> Iterator[str]:
        """The name under which SQL can see some rows, for the length of the block."""
        view = f"rows_{next(_view_numbers)}"
        with self._frames({view: rows}):
            yield view

    @contextmanager
    def _frames(self, inputs: dict[str, Any]) -> Iterator[None]:
        frames = _frames_among(inputs)
        for name, frame in frames.items():
            self.connection.register(name, frame)
        try:
            yield
        finally:
            # An aborted transaction refuses this too, and its own error is the one to show.
            with suppress(duckdb.Error):
                for name in frames:
                    self.connection.unregister(name)

    def _statements(self, name: str, inputs: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        if name not in _parsed:
            statements = self.connection.extract_statements(sql.read(name))
            _parsed[name] = [(each.query, list(each.named_parameters)) for each in statements]
        return [(text, {key: inputs[key] for key in keys}) for text, keys in _parsed[name]]

    def _run(self, name: str, inputs: dict[str, Any]) -> duckdb.DuckDBPyRelation:
        *preparations, (last, last_parameters) = self._statements(name, inputs)
        for statement, parameters in preparations:
            self.connection.execute(statement, parameters)
        return self.connection.sql(last, params=last_parameters)


def _checked(name: str, inputs: dict[str, Any]) -> dict[str, Any]:
    if inputs.keys() != sql.takes(name).keys():
        raise TypeError(f"sql/{name}.sql takes {sorted(sql.takes(name))}, not {sorted(inputs)}.")
    return inputs


def _frames_among(inputs: dict[str, Any]) -> dict[str, Any]:
    """DuckDB holds on to a frame until the commit, so it gets a view of the text and no copy."""
    as_it_is = pl.CompatLevel.newest()
    return {
        name: value.to_arrow(compat_level=as_it_is) if isinstance(value, pl.DataFrame) else value
        for name, value in inputs.items()
        if isinstance(value, pl.DataFrame | duckdb.DuckDBPyRelation)
    }
