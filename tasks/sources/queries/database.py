"""Any database that SQLAlchemy has a driver for, read in one read-only transaction."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError, SQLAlchemyError

from stillhere.tasks.base.errors import DataError, SettingsError, StillhereError, TransientError
from stillhere.tasks.sources.queries.faults import culprit

BATCH_ROWS = 50_000
CONNECT_SECONDS = 20
QUERY_SECONDS = 3_600
# The drivers that stillhere's extras install. Another is named in the URL, as in mssql+pyodbc://.
DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
# Without a limit, a network that has gone dead holds the night up for hours.
PATIENCE = {
    "psycopg": {"connect_timeout": CONNECT_SECONDS, "keepalives_idle": CONNECT_SECONDS},
    "pymysql": {"connect_timeout": CONNECT_SECONDS, "read_timeout": QUERY_SECONDS},
}
# Other systems have no such statement. There, nothing is ever committed.
READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}
# Drivers agree on no code for a refused login, but their words differ little.
_REFUSED = re.compile(r"password|authenticat|denied|login failed|pg_hba|not exist|unknown database")


@contextmanager
def connect(url_env: str, root: Path) -> Iterator[sa.Connection]:
    """A connection whose every fault becomes a sentence that quotes neither the URL nor a row."""
    engine = _engine(url_env, root)
    try:
        connection = engine.connect()
    except (SQLAlchemyError, OSError, TypeError, ValueError) as error:
        raise _not_connected(url_env, error) from None
    try:
        with connection:
            if statement := READ_ONLY.get(engine.dialect.name):
                connection.exec_driver_sql(statement)
            if engine.dialect.name == "postgresql":
                # Its driver has no limit on an answer, and a locked table gives none.
                limit = sa.func.set_config("statement_timeout", f"{QUERY_SECONDS}s", True)
                connection.execute(sa.select(limit))
            yield connection
    # The driver's own errors get through while rows are being streamed.
    except (SQLAlchemyError, engine.dialect.loaded_dbapi.Error) as error:
        raise _not_answered(url_env, error) from None


def as_written(query: str) -> sa.TextClause:
    """A user's query, in which a colon is only a colon and a last comment ends with its line."""
    return sa.text(re.sub(r";(\s|--.*)*+$", "", query).replace(":", "\\:") + "\n")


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


def _engine(url_env: str, root: Path) -> sa.Engine:
    if not (text := os.environ.get(url_env, "").strip()):
        raise SettingsError(f"{url_env} is not set; export it with the URL of the database.")
    try:
        url = sa.make_url(text)
        # The end of a password with an @ in it would be looked up as a host.
        if "@" in (url.host or ""):
            raise ValueError("an unescaped password")
        url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
        if url.get_backend_name() == "sqlite":
            # SQLite would create a file that is not there.
            file = root / (url.database or "")
            if not file.is_file():
                raise DataError(f"There is no SQLite file at {file}; correct {url_env}.")
            url = url.set(database=str(file))
        limits = PATIENCE.get(url.get_driver_name(), {})
        unset = {key: value for key, value in limits.items() if key not in url.query}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=unset)
    except (ImportError, NoSuchModuleError) as error:
        driver = getattr(error, "name", None) or "that SQLAlchemy's manual names for it"
        raise SettingsError(
            f"The database in {url_env} needs the driver {driver}; install it with pip."
        ) from None
    except (ArgumentError, ValueError):
        raise _bad_url(url_env) from None


def _not_connected(url_env: str, error: Exception) -> StillhereError:
    if not isinstance(error, DBAPIError) or isinstance(error, sa.exc.ProgrammingError):
        return _bad_url(url_env)
    if _REFUSED.search(str(error.orig).lower()):
        return DataError(
            f"The database in {url_env} refused the login; check the URL's user, password and "
            "database."
        )
    return TransientError(
        f"The database in {url_env} could not be reached; check the URL's host, port and TLS "
        "options, and that the server is up."
    )


def _not_answered(url_env: str, error: Exception) -> StillhereError:
    if not isinstance(error, DBAPIError) or error.connection_invalidated:
        return TransientError(f"The database in {url_env} broke off its answer; try again.")
    cause = error.orig or error
    return DataError(
        f"The database in {url_env} refused a query{culprit(cause, error.statement or '')}; try "
        "the query in its own client, as the same account, to see why."
    )


def _bad_url(url_env: str) -> SettingsError:
    return SettingsError(
        f"{url_env} must hold a URL like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with known "
        "options and any @ or / in the password percent-encoded."
    )
