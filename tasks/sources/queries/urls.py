"""From a database's URL to an engine. No error quotes the URL, which holds a password."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import DataError, SettingsError

CONNECT_SECONDS = 20
# The drivers that stillhere's extras install. Another is named in the URL, as in mssql+pyodbc://.
DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
EXTRAS = {"psycopg": "postgres", "pymysql": "mysql"}


def engine_for(url_env: str, root: Path, query_seconds: int) -> sa.Engine:
    if not (text := os.environ.get(url_env, "").strip()):
        raise SettingsError(f"{url_env} is not set; export it with the URL of the database.")
    try:
        stated = _as_libpq_reads(text)
        # A script's unset $PORT leaves its colon behind, which SQLAlchemy would refuse.
        text = re.sub(r"(@[\w.-]+):/", r"\1/", text)
        url = sa.make_url(text if stated is None else "postgresql://")
        # The end of a password with an @ in it would be looked up as a host.
        if url.host and re.search("@.*/", f"{url.host}/{url.database}"):
            raise ValueError("an unescaped password")
        url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
        if url.get_backend_name() == "sqlite":
            # SQLite would create a file that is not there.
            file = root / (url.database or "")
            if not file.is_file():
                raise DataError(f"There is no SQLite file at {file}; correct {url_env}.")
            url = url.set(database=str(file))
        engine = sa.create_engine(url, connect_args=_options(url, stated or {}, query_seconds))
        if url.get_driver_name() == "psycopg":
            # A server that is only slow has time to cancel the query itself.
            seconds = query_seconds + timeouts.ANSWER_SECONDS
            sa.event.listen(engine, "connect", lambda new, _: timeouts.limit_postgres(new, seconds))
        return engine
    except (ImportError, NoSuchModuleError) as error:
        driver = getattr(error, "name", None) or "that SQLAlchemy's manual names for it"
        remedy = "install it with pip"
        if driver in EXTRAS:
            remedy = f'run `pip install ".[{EXTRAS[driver]}]"` in your clone of stillhere'
        raise SettingsError(
            f"The database in {url_env} needs the driver {driver}; {remedy}."
        ) from None
    except (ArgumentError, ValueError):
        raise bad_url(url_env) from None


def bad_url(url_env: str) -> SettingsError:
    return SettingsError(
        f"{url_env} must hold a URL like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with known "
        "options and any @, /, ? or # in the password percent-encoded."
    )


def _as_libpq_reads(text: str) -> dict[str, Any] | None:
    """The options in a URL as psql takes it, or None if it is not one of those.

    SQLAlchemy would misread its list of hosts, its socket's folder, or an option with @ or +.
    """
    if not text.startswith(("postgres://", "postgresql://")):
        return None
    import psycopg

    try:
        parts, options = urlsplit(text), psycopg.conninfo.conninfo_to_dict(text)
    except (ValueError, psycopg.ProgrammingError):
        return None
    has_stray_at = parts.netloc.count("@") > 1 or "@" in parts.path
    # SQLAlchemy's own ways to write a host's port, and a space among the server's options.
    is_sqlalchemys = re.search(r"\bhost=[\w.-]+(:|%3A)\d|\boptions=-[^&%]*\+", parts.query)
    return None if has_stray_at or is_sqlalchemys else options


def _options(url: sa.URL, stated: dict[str, Any], query_seconds: int) -> dict[str, Any]:
    """Without a limit, a network that has gone dead holds the night up for hours."""
    limits, fixed = {"connect_timeout": CONNECT_SECONDS}, dict[str, Any]()
    match url.get_driver_name():
        case "psycopg":
            limits["keepalives_idle"] = CONNECT_SECONDS
            # A pooler may hand each transaction a connection that lacks our prepared statements.
            fixed = {"prepare_threshold": None, "client_encoding": "utf8", "autocommit": False}
        case "pymysql":
            limits["read_timeout"] = query_seconds
            # The driver would send it in Latin-1.
            fixed = {"password": url.password.encode()} if url.password else {}
        case _:
            return {}
    return {key: value for key, value in limits.items() if key not in url.query} | stated | fixed
