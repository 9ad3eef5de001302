"""The one client through which every source reads a database."""

import os
import re
import signal
import socket
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date
from urllib.parse import quote

import psycopg
import pymysql
import pytest
import sqlalchemy as sa

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import DataError, SettingsError, StillhereError, TransientError
from stillhere.tasks.ingest import memory
from stillhere.tasks.ingest.memory import Cursor
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.queries import database
from stillhere.tasks.sources.queries.increments import resume_after, rows_since
from stillhere.tasks.warehouse.state import remember
from support import blank
from support.servers import HOST

PASSWORD = "a/b?c#d%zz+e"


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Gives the first value of a query's answer."""
    monkeypatch.setattr(database, "RETRY_WAITS", (0,))

    def run(url, query="SELECT 1", **limit):
        monkeypatch.setenv("SITE_URL", url)
        with closing(database.Server("SITE_URL", tmp_path, **limit)) as site:
            return site.ask(lambda connection: connection.scalar(sa.text(query)))

    return run


def add_user(server, user, password):
    if server.scheme == "mysql":
        server.run(None, f"CREATE OR REPLACE USER `{user}` IDENTIFIED BY '{password}'")
    else:
        drop = f'DROP USER IF EXISTS "{user}"'
        server.run(None, drop, f"CREATE USER \"{user}\" PASSWORD '{password}'")


def test_postgresql_takes_the_urls_of_psql_and_of_sqlalchemy(postgres, ask):
    add_user(postgres, "jo@campus", PASSWORD)
    login, place = f"jo%40campus:{quote(PASSWORD, safe='')}", f"{HOST}:{postgres.port}"
    for url in [
        f"postgres://{login}@{place}/postgres?sslmode=prefer&connect_timeout=5",
        f"postgresql+psycopg://{login}@{place}/postgres",
        f"postgresql://jo@campus:{PASSWORD}@{place}/postgres",
        f"postgresql://{login}@{place},{place}/postgres?target_session_attrs=any",
        f"postgresql://{login}@{HOST.replace('.', '%2E')}:{postgres.port}/postgres",
        f"postgresql://{login}@/postgres?host={place}&host={place}",
        f"postgresql://{place}/postgres?user=jo@campus&password={quote(PASSWORD, safe='+')}",
    ]:
        assert ask(url, "SELECT current_user") == "jo@campus"
    for space in ("+", "%20"):
        url = f"{postgres.url('postgres')}?options=-c{space}search_path%3Dmoodle"
        assert ask(url, "SHOW search_path") == "moodle"


def test_mysql_takes_any_password_and_its_drivers_options(mariadb, ask):
    add_user(mariadb, "jo", PASSWORD + "ö密")
    plain = mariadb.url("information_schema", "jo", PASSWORD + "ö密")
    encoded = mariadb.url("information_schema", "jo", quote(PASSWORD + "ö密", safe=""))
    by_socket = f"?unix_socket={mariadb.run(None, 'SELECT @@socket')[0][0]}"
    for url in [
        plain,
        encoded.replace(f":{mariadb.port}/", ":/") + by_socket,
        encoded + "?charset=utf8mb4&connect_timeout=5",
        encoded.replace("mysql", "mariadb"),
        encoded.replace("mysql", "mariadb+pymysql"),
    ]:
        assert ask(url, "SELECT current_user()") == "jo@%"


def test_a_query_can_neither_write_nor_read_what_is_not_granted(server, ask):
    name = server.new_database()
    add_user(server, "guest", "secret")
    server.run(name, "CREATE TABLE notes (id INT, note TEXT)")
    server.run(name, "GRANT SELECT (id) ON notes TO guest")
    with pytest.raises(DataError, match=r"refused a query.*\(error (25006|1792)\)"):
        ask(server.url(name), "INSERT INTO notes VALUES (1, 'a')")
    assert ask(server.url(name, "guest", "secret"), "SELECT count(id) FROM notes") == 0
    with pytest.raises(DataError, match="grant the account SELECT"):
        ask(server.url(name, "guest", "secret"), "SELECT note FROM notes")


def test_a_slow_query_is_cut_off(server, ask):
    sleep = "SELECT sleep(60)" if server.scheme == "mysql" else "SELECT pg_sleep(60)"
    with pytest.raises(TransientError, match="broke off"):
        ask(server.url(server.new_database()), sleep, query_seconds=1)


def test_a_server_that_has_hung_is_given_up_on(postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("SITE_URL", postgres.url("postgres"))
    monkeypatch.setattr(timeouts, "ANSWER_SECONDS", 1)
    with (
        ExitStack() as afterwards,
        closing(database.Server("SITE_URL", tmp_path, query_seconds=2)) as site,
        pytest.raises(TransientError, match="broke off"),
        site.transaction() as connection,
    ):
        backend = connection.scalar(sa.text("SELECT pg_backend_pid()"))
        os.kill(backend, signal.SIGSTOP)
        afterwards.callback(os.kill, backend, signal.SIGCONT)
        connection.scalar(sa.text("SELECT 1"))


def test_a_sites_own_query_has_an_hour_and_no_second_try(postgres, ask):
    assert ask(postgres.url("postgres"), "SHOW statement_timeout") == "1h"
    with pytest.raises(DataError, match="under an hour"):
        ask(postgres.url("postgres"), "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)")


def test_failures_to_connect_never_show_the_password(server, ask, tmp_path):
    name = server.new_database()
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        failures = [
            (server.url(name, password="CANARY"), DataError, "refused the login"),
            (server.url("absent"), DataError, "refused the login"),
            (server.url(name) + "?colour=red", SettingsError, "known options"),
            (server.url(name) + "?ssl=maybe", SettingsError, "known options"),
            (replace(server, port=deaf.getsockname()[1]).url(name), TransientError, "be reached"),
        ]
        if server.scheme == "mysql":
            failures += [(f"{server.url(name)}?ssl_ca={tmp_path}/a", SettingsError, "certificate")]
        for url, kind, message in failures:
            with pytest.raises(kind, match=message) as raised:
                ask(url)
            assert raised.value.__context__ is None
            assert not re.search(f"CANARY|{server.password}", str(raised.value))


@pytest.mark.parametrize(
    ("url", "sentence"),
    [
        ("", "SITE_URL is not set"),
        ("CANARY", "must hold a URL"),
        ("postgresql://u:CAN@ARY@host/moodle", "percent-encoded"),
        ("postgresql://u:CAN@ARY/x@host/moodle", "percent-encoded"),
        ("mysql://u:CAN@ARY@host", "percent-encoded"),
        ("nosuch://jo:CANARY@/site", "needs the driver"),
        ("sqlite:///absent.db", "no SQLite file"),
    ],
)
def test_a_bad_url_is_refused_before_any_connection(ask, tmp_path, monkeypatch, url, sentence):
    for driver in (psycopg, pymysql):
        monkeypatch.setattr(driver, "connect", lambda *_, **__: pytest.fail("It tried to connect."))
    with pytest.raises(StillhereError, match=sentence) as raised:
        ask(url)
    assert "ARY" not in str(raised.value) and not (tmp_path / "absent.db").exists()
    assert raised.value.__suppress_context__ or raised.value.__context__ is None


def test_a_missing_driver_names_the_install_command(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(SettingsError, match=re.escape('pip install ".[postgres]"')):
        ask("postgresql://u@host/moodle")


def test_the_cursors_in_older_warehouses_are_read_on_from():
    def cursor_of(stored):
        with blank.in_memory() as warehouse:
            remember(warehouse, "source:old", {"state": {"log": stored}, "files": {}})
            return memory.recall(warehouse, Settings.model_construct(sources={}), "old").cursors[
                "log"
            ]

    log = sa.table("log", sa.column("id"), sa.column("time"))
    with sa.create_engine("sqlite://").connect() as db:
        db.exec_driver_sql("CREATE TABLE log (id INT, time INT)")
        march = [(day, 1709251200 + 86400 * (day - 1)) for day in range(1, 21)]
        db.exec_driver_sql("INSERT INTO log VALUES (?, ?)", march)
        for newest in (march[14][1], None):
            assert resume_after(db, *log.c, cursor_of([15, newest]), 5) == 10
        stored = {"query": "SELECT log.id, log.time \nFROM log", "day": "2024-03-16", "rows": 15}
        last = cursor_of(stored)
        latest, cursor = rows_since(db, log.select(), log.c.time, last, date(2026, 1, 1))
        assert db.execute(latest).all() == march[15:]
    assert Cursor.model_validate_json(cursor.model_dump_json()) == cursor
