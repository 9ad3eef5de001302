"""A read-only connection to PostgreSQL, MariaDB or MySQL that outlives a passing fault.

The drivers' messages can quote the URL, and so its password. None is ever passed on.
"""

import os
import time
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from stillhere.tasks.base.errors import DataError, SettingsError, TransientError

DIALECTS = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
}
# Each dialect's driver, and the extra that installs it.
DRIVERS = {"postgresql": ("psycopg", "postgres"), "mysql": ("pymysql", "mysql")}
MYSQL_OPTIONS = ("ssl_ca", "ssl_cert", "ssl_key", "unix_socket")
RETRY_WAITS = (1, 3, 9)
CONNECT_SECONDS = 20
QUERY_SECONDS = 600

LOGIN = "refused the login; check the URL's user, password and database"
GRANT = "refused a query; grant the account SELECT on Moodle's tables"
# Faults that no retry will cure. PostgreSQL gives no code for a failed login, only words.
MYSQL_REFUSALS: dict[Any, str] = {
    **dict.fromkeys((1044, 1045, 1049, 1130, 1698), LOGIN),
    **dict.fromkeys((1142, 1143), GRANT),
}
# PyMySQL calls nearly every error operational. These are for too many connections, a shutdown, a
# lock, a killed or slow query, and a connection that failed or was lost.
MYSQL_PASSING = {1040, 1053, 1203, 1205, 1213, 1226, 1317, 1927, 1969, 3024, 2003, 2006, 2013}
POSTGRESQL_REFUSALS = {
    **dict.fromkeys(("authentication failed", "no password", "does not exist", "pg_hba"), LOGIN),
    "permission denied": GRANT,
}


class Server:
    def __init__(self, url_env: str) -> None:
        self.url_env = url_env
        self._url = os.environ.get(url_env, "").strip()
        if not self._url:
            raise SettingsError(
                f"{url_env} is not set; export it with the URL of Moodle's database."
            )
        scheme = self._url.partition("://")[0]
        if scheme not in DIALECTS:
            raise self._bad_url()
        self.dialect = DIALECTS[scheme]
        driver, extra = DRIVERS[self.dialect]
        try:
            self._driver = import_module(driver)
        except ImportError:
            raise SettingsError(
                f"Reading {url_env} needs the driver {driver}; "
                f'run `pip install ".[{extra}]"` in your clone of stillhere.'
            ) from None
        self._connection: Any = None

    def quote(self, name: str) -> str:
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name + mark

    def fetch(self, query: str, *values: Any) -> list[tuple]:
        """A query's rows. If the connection is lost, the query is tried again on a new one."""
        for wait in (0, *RETRY_WAITS):
            time.sleep(wait)
            try:
                return self._fetch(query, values)
            except self._driver.Error as error:
                self.close()
                refusal = self._refusal(error)
            if refusal:
                raise DataError(f"The database in {self.url_env} {refusal}.")
        raise TransientError(
            f"The database in {self.url_env} could not be reached, or broke off, "
            f"{len(RETRY_WAITS) + 1} times; check the URL's host, port and TLS options, and that "
            "the server is up."
        )

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(self._driver.Error):
                connection.close()

    def _fetch(self, query: str, values: tuple) -> list[tuple]:
        self._connection = self._connection or self._connect()
        # A transaction for each query holds up no vacuum, and leaves no setting behind on a
        # connection that a pooler shares with Moodle.
        with self._connection.cursor() as cursor:
            cursor.execute("START TRANSACTION READ ONLY")
            if self.dialect == "postgresql":
                cursor.execute(f"SET LOCAL statement_timeout = '{QUERY_SECONDS}s'")
            cursor.execute(query, values)
            rows = list(cursor.fetchall())
            cursor.execute("ROLLBACK")
        return rows

    def _connect(self) -> Any:
        try:
            url = urlsplit(self._url)
            if url.netloc.count("@") > 1 or "@" in url.path + url.fragment:
                raise ValueError("an unescaped password")
            if self.dialect == "postgresql":
                options = self._driver.conninfo.conninfo_to_dict(self._url)
                options |= {"prepare_threshold": None, "client_encoding": "utf8"}
                # Otherwise a network that has gone dead is noticed only after two hours.
                options.setdefault("keepalives_idle", CONNECT_SECONDS)
            else:
                options = _mysql_options(url)
        except (ValueError, self._driver.ProgrammingError):
            raise self._bad_url() from None
        options.setdefault("connect_timeout", CONNECT_SECONDS)
        try:
            return self._driver.connect(autocommit=True, **options)
        except OSError:
            raise SettingsError(
                f"A certificate or key that {self.url_env} names cannot be read; correct its path."
            ) from None

    def _refusal(self, error: Exception) -> str | None:
        """What the server refused, or None if the fault may pass."""
        if self.dialect == "mysql":
            code = next(iter(error.args), None)
            refusal = MYSQL_REFUSALS.get(code)
            passing = code in MYSQL_PASSING or isinstance(error, self._driver.InterfaceError)
        else:
            code = getattr(error, "sqlstate", None)
            refusals = (say for words, say in POSTGRESQL_REFUSALS.items() if words in str(error))
            refusal = next(refusals, None)
            passing = isinstance(error, self._driver.OperationalError)
        if refusal or passing:
            return refusal
        return f"answered a query with the error {code}; look that up in the server's manual"

    def _bad_url(self) -> SettingsError:
        return SettingsError(
            f"{self.url_env} must hold postgresql://USER:PASSWORD@HOST:PORT/DATABASE, or the same "
            "with mysql://. Percent-encode any @, /, ? or # in the password, and check its options."
        )


def _mysql_options(url: SplitResult) -> dict[str, Any]:
    extras = dict(parse_qsl(url.query, strict_parsing=True))
    database = unquote(url.path.removeprefix("/"))
    if not database or not extras.keys() <= set(MYSQL_OPTIONS):
        raise ValueError("no database, or an unknown option")
    verified = {"ssl_verify_cert": True, "ssl_verify_identity": True} if "ssl_ca" in extras else {}
    return {
        "host": url.hostname,
        "port": url.port or 3306,
        "user": unquote(url.username or ""),
        "password": unquote(url.password or "").encode(),
        "database": database,
        "read_timeout": QUERY_SECONDS,
        **extras,
        **verified,
    }
