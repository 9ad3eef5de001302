"""Any database that SQLAlchemy has a driver for, read in read-only transactions.

The drivers' messages can quote a password or a row. None is ever passed on.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, OperationalError, ProgrammingError, SQLAlchemyError

from stillhere.tasks.base.errors import DataError, SettingsError, StillhereError, TransientError
from stillhere.tasks.sources.queries.faults import culprit
from stillhere.tasks.sources.queries.urls import bad_url, engine_for

Answer = TypeVar("Answer")

BATCH_ROWS = 50_000
QUERY_SECONDS = 3_600
RETRY_WAITS = (1, 3, 9)
# Other systems have no such statement. There, nothing is ever committed.
READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}
# Drivers agree on no code for a refused login, but their words differ little.
_REFUSED = re.compile(
    r"password|authenticat|denied|login failed|pg_hba|not exist|unknown database|not allowed"
)
# PostgreSQL's codes are text, and MySQL's are numbers.
_NOT_GRANTED = {"42501", 1142, 1143}
_CANCELLED = "57014"
# PyMySQL calls nearly every error operational. These are for too many connections, a shutdown, a
# lock, a killed or slow query, and a connection that failed or was lost.
_MYSQL_TRANSIENT = {1040, 1053, 1203, 1205, 1213, 1226, 1317, 1927, 1969, 3024, 2003, 2006, 2013}


class Server:
    """It keeps one connection open from one transaction to the next."""

    def __init__(self, url_env: str, root: Path, query_seconds: int = QUERY_SECONDS) -> None:
        self.url_env = url_env
        self._query_seconds = query_seconds
        self._engine = engine_for(url_env, root, query_seconds)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        dialect = self._engine.dialect
        try:
            with self._connect() as connection:
                if statement := READ_ONLY.get(dialect.name):
                    connection.exec_driver_sql(statement)
                if dialect.name == "postgresql":
                    # Its driver has no limit on an answer, and a locked table gives none. This one
                    # ends with the transaction, so it is not left on a pooler's connection.
                    limit = sa.func.set_config("statement_timeout", f"{self._query_seconds}s", True)
                    connection.execute(sa.select(limit))
                yield connection
        # The driver's own errors get through while rows are being streamed.
        except (SQLAlchemyError, dialect.loaded_dbapi.Error) as error:
            self.close()
            raise self._not_answered(error) from None

    def ask(self, question: Callable[[sa.Connection], Answer]) -> Answer:
        """Answer in a transaction of its own, which is tried again after a transient error."""
        for wait in RETRY_WAITS:
            with suppress(TransientError), self.transaction() as connection:
                return question(connection)
            time.sleep(wait)
        with self.transaction() as connection:
            return question(connection)

    def _connect(self) -> sa.Connection:
        try:
            return self._engine.connect()
        # A driver fails in many ways on an option that it does not expect.
        except (SQLAlchemyError, OSError, TypeError, ValueError, AttributeError) as error:
            fault = self._not_connected(error)
        raise fault

    def _not_connected(self, error: Exception) -> StillhereError:
        words = str(getattr(error, "orig", "")).lower()
        if isinstance(error, OSError) or "certificate file" in words:
            return SettingsError(
                f"A certificate or key that {self.url_env} names cannot be read; correct its path."
            )
        if not isinstance(error, DBAPIError) or isinstance(error, ProgrammingError):
            return bad_url(self.url_env)
        if _REFUSED.search(words):
            return DataError(
                f"The database in {self.url_env} refused the login; check the URL's user, password "
                "and database."
            )
        return TransientError(
            f"The database in {self.url_env} could not be reached; check the URL's host, port and "
            "TLS options, and that the server is up."
        )

    def _not_answered(self, error: Exception) -> StillhereError:
        database = f"The database in {self.url_env}"
        broke_off = TransientError(f"{database} broke off its answer; try again.")
        if not isinstance(error, DBAPIError) or error.connection_invalidated:
            return broke_off
        cause = error.orig or error
        numbers = (each for each in cause.args[:1] if isinstance(each, int))
        code = next(numbers, getattr(cause, "sqlstate", None))
        # A query that has had a whole hour is not given another.
        if code == _CANCELLED and self._query_seconds >= QUERY_SECONDS:
            return DataError(f"{database} cancelled a query; see that it takes under an hour.")
        is_postgresql = self._engine.dialect.name == "postgresql"
        if isinstance(error, OperationalError) if is_postgresql else code in _MYSQL_TRANSIENT:
            return broke_off
        if code in _NOT_GRANTED:
            return DataError(f"{database} refused a query; grant the account SELECT on its tables.")
        place, number = culprit(cause, error.statement or ""), f" (error {code})" if code else ""
        return DataError(
            f"{database} refused a query{place}; try the query in its own client, as the same "
            f"account, to see why{number}."
        )


@contextmanager
def connect(url_env: str, root: Path) -> Iterator[sa.Connection]:
    """A connection for one transaction."""
    with closing(Server(url_env, root)) as server, server.transaction() as connection:
        yield connection


def as_written(query: str) -> sa.TextClause:
    """A user's query, in which a colon is only a colon and a last comment ends with its line."""
    # SQL Server's users start a WITH with a semicolon.
    return sa.text(re.sub(r"^\s*;|;(?>(\s|--.*)*)$", "", query).replace(":", "\\:") + "\n")


def save(connection: sa.Connection, query: sa.Executable, path: Path, today: date) -> None:
    """Stream a query's rows into a Parquet file, as text.

    The day goes in too, since the same rows on another day are news that nothing has changed.
    """
    with connection.execute(query, execution_options={"yield_per": BATCH_ROWS}) as result:
        names = result.keys()
        schema = pa.schema([(name, pa.string()) for name in names], {"read_on": str(today)})
        with pq.ParquetWriter(path, schema) as writer:
            for rows in result.partitions(BATCH_ROWS):
                columns = [list(map(_text, column)) for column in zip(*rows, strict=True)]
                writer.write_batch(pa.record_batch(columns, schema=schema))


def _text(value: object) -> str | None:
    # MySQL's driver gives a BIT as one byte.
    if isinstance(value, bytes) and len(value) == 1:
        return str(value[0])
    return None if value is None else str(value)
