"""Pulls from real PostgreSQL and MariaDB servers."""

import re
from collections import defaultdict
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy as sa

from stillhere.tasks.base.errors import DataError, TransientError
from stillhere.tasks.ingest.memory import Cursor
from stillhere.tasks.sources.moodle import database
from stillhere.tasks.sources.queries import database as connections
from stillhere.tasks.sources.queries.increments import resume_after
from support.moodle import DATABASE, EXPORT, LOG, RELEASED_COLUMNS, load, stored
from support.project import counts, ingested, rows, staged

CLICKS = "SELECT sum(clicks) FROM daily_activity"
MANUAL = Path(__file__).parents[4] / "docs" / "reference" / "moodle.md"


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def name(server, monkeypatch):
    """An empty database, which MOODLE_URL names."""
    name = server.new_database()
    monkeypatch.setenv("MOODLE_URL", server.url(name))
    monkeypatch.setattr(connections, "RETRY_WAITS", (0, 0, 0))
    return name


@pytest.fixture
def pull(server, name, site, tmp_path):
    """Load the site, pull it, and give the log rows read and all the clicks so far."""

    def run(settings=""):
        load(server, name, site.write(tmp_path / "export"))
        with ingested(tmp_path, DATABASE + settings) as ctx:
            return counts(ctx)["rows.events.read"], rows(ctx, CLICKS)[0][0]

    return run


@pytest.fixture
def sent():
    """The statements that reach the server, each with its values."""
    statements = []

    def note(connection, cursor, statement, values, context, many):
        statements.append((statement, values))

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield statements
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


def grants_in(page):
    grants = defaultdict(set)
    for columns, table in re.findall(r"GRANT SELECT \(([^)]*)\)\s+ON (\w+) TO", page.read_text()):
        grants[table].update(re.findall(r"\w+", columns))
    return grants


def add_reader(server, name, user, password):
    words = "IDENTIFIED BY" if server.scheme == "mysql" else "PASSWORD"
    server.run(name, f"DROP USER IF EXISTS {user}", f"CREATE USER {user} {words} '{password}'")


def test_the_simulated_university_gives_the_same_rows_as_its_export(
    server, name, university, tmp_path
):
    truth, exported = university
    config = truth.config
    load(server, name, config.parent / "exports" / "moodle")
    (tmp_path / "exports").symlink_to(config.parent / "exports")
    settings = config.read_text().replace("moodle-tables", "moodle-db")
    settings = settings.replace('path = "exports/moodle"', 'url_env = "MOODLE_URL"')
    with ingested(tmp_path, settings) as ctx:
        assert stored(ctx) == exported
        assert not counts(ctx, "moodle_")
    assert exported["daily_activity"] and exported["marks"] and exported["submissions"]


def test_the_manuals_grant_is_enough_for_a_real_site_and_none_of_it_is_spare(
    server, name, shared, tmp_path, monkeypatch, sent
):
    folder = shared / "data" / "moodle-two-terms" / "2024-03-24"
    load(server, name, folder)
    grants = grants_in(MANUAL)
    add_reader(server, name, "stillhere", "p@ss/wörd")
    for table, columns in grants.items():
        server.run(name, f"CREATE TABLE IF NOT EXISTS {table} (id INT)")
        for column in columns:
            server.run(name, f"ALTER TABLE {table} ADD COLUMN IF NOT EXISTS {column} INT")
        server.run(name, f"GRANT SELECT ({', '.join(columns)}) ON {table} TO stillhere")
    monkeypatch.setenv("MOODLE_URL", server.url(name, "stillhere", "p%40ss%2Fw%C3%B6rd"))

    (tmp_path / "jade.csv").write_text("USER_ID,COURSE_CODE,GRADE\n7000101,TEAM101-24S1,\n")
    registrar = f'[sources.records]\nkind = "jade"\npath = "{tmp_path}/jade.csv"\n'
    today = date(2026, 12, 1)
    with ingested(tmp_path / "pulled", DATABASE + registrar, today) as ctx:
        pulled = stored(ctx)
        assert not counts(ctx, "moodle_")
    with ingested(
        tmp_path / "files", EXPORT.replace("export", str(folder)) + registrar, today
    ) as ctx:
        assert pulled == stored(ctx)

    pages = (re.sub(r'["`\n]|\bmdl_\w+\.', "", statement) for statement, _ in sent)
    selects = re.findall(r"SELECT (.*) FROM (\w+) WHERE id >", "\n".join(pages))
    assert {table: set(columns.split(", ")) for columns, table in selects} == grants


def test_the_first_releases_grant_still_runs_and_is_told_what_to_add(
    server, name, university, tmp_path, monkeypatch
):
    load(server, name, university[0].config.parent / "exports" / "moodle")
    add_reader(server, name, "released", "secret")
    for table, columns in RELEASED_COLUMNS.items():
        server.run(name, f"GRANT SELECT ({columns.replace(' ', ', ')}) ON mdl_{table} TO released")
    monkeypatch.setenv("MOODLE_URL", server.url(name, "released", "secret"))
    with ingested(tmp_path, DATABASE) as ctx:
        [told] = [
            each.message
            for each in ctx.findings
            if each.check_name.startswith("moodle_") and each.status == "warning"
        ]
        assert rows(ctx, "SELECT DISTINCT required FROM assessments") == [(None,)]
        assert rows(ctx, "SELECT DISTINCT release_known FROM marks") == [(False,)]
    assert "mdl_user (auth, suspended, timemodified)" in told and "mdl_course_modules" in told


def test_a_newer_column_is_asked_for_only_where_the_site_has_it(server, name, monkeypatch):
    server.run(
        name,
        "CREATE TABLE old_quiz (id INT, name TEXT)",
        "CREATE TABLE new_quiz (id INT, name TEXT, duedate INT)",
    )
    add_reader(server, name, "partial", "secret")
    server.run(name, *(f"GRANT SELECT (id) ON {age}_quiz TO partial" for age in ("old", "new")))
    monkeypatch.setenv("MOODLE_URL", server.url(name, "partial", "secret"))
    with connections.connect("MOODLE_URL", Path()) as connection:
        found = [database._exists(f"{age}_quiz", "duedate", connection) for age in ("old", "new")]
        is_told = connection.dialect.name == "postgresql"
    assert found == ([False, True] if is_told else [None, None])


def test_the_changelogs_grant_leads_from_the_first_releases_to_the_manuals():
    grants = grants_in(MANUAL.parents[2] / "CHANGELOG.md")
    for table, columns in RELEASED_COLUMNS.items():
        grants[f"mdl_{table}"].update(columns.split())
    assert grants == grants_in(MANUAL)


def test_a_night_reads_the_new_rows_and_an_overlap_that_catches_late_ones(site, pull):
    clicks = [site.log(11, f"03-04 10:{minute:02}") for minute in range(30)]
    site.delete(LOG, id=clicks[-3]["id"])
    assert pull("overlap_rows = 5") == (35, 29)

    site.tables[LOG] = [*clicks[-10:], site.log(12, "03-05")]
    assert pull("overlap_rows = 5") == (6, 31)


def test_a_site_restored_from_a_backup_loses_no_click(site, pull):
    clicks = [site.log(11, f"03-04 10:{minute:02}") for minute in range(30)]
    pull("overlap_rows = 5")
    del site.tables[LOG][-20:]
    site.log(12, "03-05", id=clicks[10]["id"])
    assert pull("overlap_rows = 5") == (1, 31)


def test_a_pull_cut_off_halfway_neither_loses_nor_doubles(site, pull, server, name, monkeypatch):
    for minute in range(30):
        site.log(11, f"03-04 10:{minute:02}")
    monkeypatch.setattr(database, "PAGE_ROWS", 10)
    page = database._page

    def cut_off(times):
        cuts = iter(range(times))

        def page_after_a_kill(table, after, connection):
            if after == 20 and LOG in table.name and next(cuts, None) is not None:
                mysql = server.scheme == "mysql"
                own_id = sa.func.connection_id() if mysql else sa.func.pg_backend_pid()
                session = connection.scalar(sa.select(own_id))
                kill = (
                    f"KILL {session}" if mysql else f"SELECT pg_terminate_backend({session}, 9000)"
                )
                server.run(name, kill)
            return page(table, after, connection)

        monkeypatch.setattr(database, "_page", page_after_a_kill)

    cut_off(4)
    with pytest.raises(TransientError, match="broke off"):
        pull()
    cut_off(3)
    assert pull() == (36, 30)


def test_the_logs_queries_use_moodles_indexes(server, name, tmp_path, sent):
    mysql = server.scheme == "mysql"
    numbers = "seq_1_to_20000" if mysql else "generate_series(1, 20000) AS seq"
    server.run(
        name,
        "CREATE TABLE events (id BIGINT PRIMARY KEY, timecreated BIGINT, userid BIGINT)",
        "CREATE INDEX by_time ON events (timecreated)",
        f"INSERT INTO events SELECT seq, seq, 1 FROM {numbers}",
        "ANALYZE TABLE events" if mysql else "ANALYZE events",
    )
    events = sa.table("events", *map(sa.column, ["id", "timecreated", "userid"]))
    with connections.connect("MOODLE_URL", tmp_path) as connection:
        last = Cursor(position=20_000, check=19_900)
        assert resume_after(connection, events.c.id, events.c.timecreated, last, 5) == 19_900
        assert len(database._page(events, 19_900, connection)) == 100
        plans = [
            connection.exec_driver_sql(f"EXPLAIN {statement}", values).all()
            for statement, values in sent[-2:]
        ]
    for plan, index in zip(plans, ["by_time", "PRIMARY" if mysql else "events_pkey"], strict=True):
        assert plan[0][3:6:2] == ("range", index) if mysql else index in str(plan)


def test_a_missing_grant_or_prefix_is_named(site, pull, server, name, monkeypatch):
    with pytest.raises(DataError, match=f"sees no table m_{LOG}"):
        pull('prefix = "m_"')
    for row in site.tables[LOG]:
        del row["realuserid"]
    with pytest.raises(DataError, match=f"cannot read realuserid in mdl_{LOG}"):
        pull()


@pytest.mark.parametrize("server", ["postgres"], indirect=True)
def test_any_database_gives_the_rows_of_its_export(site, server, name, tmp_path, monkeypatch):
    site.log(11, "03-04 10:00")
    load(server, name, site.write(tmp_path / "export"))
    with (
        connections.connect("MOODLE_URL", tmp_path) as original,
        sa.create_engine(f"sqlite:///{tmp_path}/moodle.db", poolclass=sa.NullPool).begin() as copy,
    ):
        tables = sa.MetaData()
        tables.reflect(original)
        tables.create_all(copy)
        for table in tables.sorted_tables:
            for row in original.execute(table.select()).mappings():
                copy.execute(table.insert(), dict(row))
    monkeypatch.setenv("MOODLE_URL", "sqlite:///moodle.db")
    events = "SELECT * EXCLUDE (source, file, row) FROM staged.events ORDER BY ALL"
    with staged(tmp_path, DATABASE) as ctx:
        pulled = rows(ctx, events)
    with staged(tmp_path, EXPORT) as ctx:
        assert pulled == rows(ctx, events) != []
