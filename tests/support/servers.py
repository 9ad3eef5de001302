"""Real PostgreSQL and MariaDB servers on loopback, as the fixtures ``postgres`` and ``mariadb``."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
import pymysql
import pytest

HOST = "127.0.0.1"
# Neither server will run as root.
ACCOUNT = "nobody" if os.geteuid() == 0 else None
START_SECONDS = 120

_database_numbers = itertools.count()


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    user: str
    password: str = field(default_factory=lambda: secrets.token_hex(12))

    def url(self, database, user=None, password=None):
        login = f"{user or self.user}:{password or self.password}"
        return f"{self.scheme}://{login}@{HOST}:{self.port}/{database}"

    def connect(self, database=None):
        """The administrator's connection, which commits each statement."""
        if self.scheme == "postgresql":
            return psycopg.connect(self.url(database or "postgres"), autocommit=True)
        return pymysql.connect(
            host=HOST,
            port=self.port,
            user=self.user,
            password=self.password,
            database=database,
            autocommit=True,
            # Or each connection would load the system's certificates.
            ssl_disabled=True,
        )

    def run(self, database, *statements):
        """Run statements as the administrator, and return the last one's rows."""
        with closing(self.connect(database)) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def new_database(self):
        """Create an empty database and return its name."""
        name = f"site{next(_database_numbers)}"
        self.run(None, f"CREATE DATABASE {name}")
        return name

    def answers(self):
        try:
            self.connect().close()
        except (psycopg.OperationalError, pymysql.OperationalError):
            return False
        return True


@pytest.fixture(scope="session")
def postgres():
    initdb = program("initdb", "postgresql")
    server = Server("postgresql", free_port(), "postgres")
    with server_folder() as folder:
        (folder / "password").write_text(server.password)
        (folder / "password").chmod(0o644)
        options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
        _set_up([initdb, "--no-sync", "--no-locale", "--encoding=UTF8", *options, "data"], folder)
        command = [initdb.with_name("postgres"), "-D", "data", "-F", "-k", "", "-h", HOST]
        with running([*command, "-p", str(server.port)], folder, server, signal.SIGINT):
            yield server


@pytest.fixture(scope="session")
def mariadb():
    daemon = program("mariadbd", "mariadb-server")
    server = Server("mysql", free_port(), "admin")
    with server_folder() as folder:
        (folder / "start.sql").write_text(
            f"GRANT ALL ON *.* TO admin@'{HOST}' IDENTIFIED BY '{server.password}'"
            " WITH GRANT OPTION;\n"
        )
        (folder / "start.sql").chmod(0o644)
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--skip-name-resolve",
            "--innodb-log-file-size=16M",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        installer = program("mariadb-install-db", "mariadb-server")
        _set_up([installer, *options, "--skip-test-db"], folder)
        command = [
            daemon,
            *options,
            f"--bind-address={HOST}",
            f"--port={server.port}",
            f"--socket={folder}/socket",
            f"--init-file={folder}/start.sql",
            "--character-set-server=utf8mb4",
        ]
        with running(command, folder, server, signal.SIGKILL):
            yield server


def program(name, package):
    debian = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *map(str, debian)]))
    if not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {name}, from the {package} package")
    return Path(found).resolve()


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def server_folder():
    # Pytest's own folders are closed to other accounts.
    with tempfile.TemporaryDirectory(prefix="stillhere-server-") as name:
        if ACCOUNT:
            shutil.chown(name, ACCOUNT)
        yield Path(name)


def _set_up(command, folder):
    done = subprocess.run(command, cwd=folder, user=ACCOUNT, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


@contextmanager
def running(command, folder, server, stop_signal):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, user=ACCOUNT, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not server.answers():
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} did not start:\n{(folder / 'log').read_text()}")
            time.sleep(0.1)
        yield
    finally:
        process.send_signal(stop_signal)
        process.wait()
