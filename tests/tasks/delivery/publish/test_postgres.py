import json
import os
import re
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.delivery.publish import check, publish
from stillhere.tasks.delivery.publish.postgres import sent
from stillhere.tasks.delivery.publish.tables import published_tables
from stillhere.tasks.warehouse import schema
from support.command import query, stillhere
from support.oulad import AS_OF
from support.project import copied
from support.published import add_night, bag, in_duckdb, in_warehouse, project

SETTINGS = '[publish]\npostgres_url_env = "DASHBOARD_URL"\n'


@pytest.fixture
def site(postgres, tmp_path, monkeypatch):
    """A project that writes to PostgreSQL as a user who owns one schema and nothing else."""
    name = postgres.new_database()
    postgres.run(
        name,
        f"CREATE ROLE {name} LOGIN PASSWORD 'CANARY'",
        f"CREATE SCHEMA stillhere AUTHORIZATION {name}",
    )
    monkeypatch.setenv("DASHBOARD_URL", postgres.url(name, name, "CANARY"))
    ctx = project(tmp_path, SETTINGS)
    add_night(ctx.db, 0)
    with postgres.connect(name) as admin:
        yield SimpleNamespace(
            db=ctx.db,
            root=tmp_path,
            admin=admin,
            connect=lambda: postgres.connect(name),
            publish=lambda: publish(ctx.db, ctx.settings),
        )


def in_postgres(site, connection=None):
    found = {}
    for table in published_tables(site.db):
        columns = ", ".join(
            f'"{column.name}"' + "::text" * (column.type == "JSON") for column in table.columns
        )
        query = f"SELECT {columns} FROM stillhere.{table.name}"
        found[table.name] = bag((connection or site.admin).execute(query))
    return found


def test_every_table_and_the_view_match_the_warehouse(site):
    site.publish()
    add_night(site.db, 7, courses=["MATH101", 'O\'Brien\t\\N "{x}" %s 数学'])
    reasons = ['a "b", {c}\\', "NULL", "", "line\nbreak"]
    site.db.connection.execute(
        "UPDATE published.student_scores SET reasons = ?, p_alive = 1e-310 WHERE run_id = 'run-7'",
        [reasons],
    )
    site.db.connection.execute("UPDATE published.runs SET as_of = NULL WHERE run_id = 'run-0'")
    site.publish()
    assert in_postgres(site) == in_warehouse(site.db)
    assert in_postgres(site)["latest_scores"].total() == 15
    undescribed = site.admin.execute(
        """SELECT relname, attname FROM pg_attribute JOIN pg_class ON oid = attrelid
        WHERE relnamespace = 'stillhere'::regnamespace AND relkind IN ('r', 'v') AND attnum > 0
        AND relname <> '_digests' AND col_description(oid, attnum) IS NULL"""
    )
    assert undescribed.fetchall() == []


def test_nan_in_json_becomes_null(site):
    site.db.connection.execute("UPDATE published.runs SET watermarks = ?", [json.dumps([1e999, 2])])
    site.publish()
    assert site.admin.execute("SELECT watermarks FROM stillhere.runs").fetchall() == [([None, 2],)]


def test_unchanged_days_are_not_sent_again_and_an_open_snapshot_is_undisturbed(site):
    site.publish()
    before = in_postgres(site)
    with site.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        assert in_postgres(site, reader) == before
        add_night(site.db, 1)
        site.publish()
        assert in_postgres(site, reader) == before
    # xmin is the transaction that wrote a row.
    writers = "SELECT DISTINCT as_of, xmin::text FROM stillhere.{} ORDER BY 1"
    scores, runs = (
        site.admin.execute(writers.format(t)).fetchall() for t in ("student_scores", "runs")
    )
    assert scores == runs
    assert len({transaction for _, transaction in scores}) == 2


def test_a_refused_write_changes_nothing_and_the_next_run_catches_up(site):
    site.publish()
    before = in_postgres(site)
    site.admin.execute(
        "ALTER TABLE stillhere.student_scores ADD CONSTRAINT fault CHECK (run_id <> 'run-1')"
    )
    add_night(site.db, 1)
    with pytest.raises(StillhereError, match="keeps its last good rows") as refusal:
        site.publish()
    assert "MATH101" not in str(refusal.value)
    assert in_postgres(site) == before
    assert in_duckdb(site.root) == in_warehouse(site.db)

    site.admin.execute("ALTER TABLE stillhere.student_scores DROP CONSTRAINT fault")
    site.admin.execute("DROP TABLE stillhere.courses CASCADE")
    add_night(site.db, 2)
    site.publish()
    assert in_postgres(site) == in_warehouse(site.db)


def test_a_new_column_keeps_the_views_of_users(site):
    site.publish()
    site.admin.execute("CREATE VIEW mine AS SELECT clicks FROM stillhere.daily_activity")
    site.db.connection.execute(
        "ALTER TABLE published.daily_activity ADD COLUMN extra INT DEFAULT 1"
    )
    site.publish()
    assert in_postgres(site) == in_warehouse(site.db)
    assert site.admin.execute("SELECT sum(clicks) FROM mine").fetchall() == [(14,)]


@pytest.fixture
def lecturer(site):
    """A reader whom a row policy limits to one course, with grants on today's tables only."""
    site.publish()
    role = f"lecturer_{site.admin.info.dbname}"
    site.admin.execute(
        f"""CREATE ROLE {role};
        GRANT USAGE ON SCHEMA stillhere TO {role};
        GRANT SELECT ON ALL TABLES IN SCHEMA stillhere TO {role};
        ALTER TABLE stillhere.student_scores ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON stillhere.student_scores TO {role} USING (course_id = 'MATH101')"""
    )
    with site.connect() as reader:
        reader.execute(f"SET ROLE {role}; SET lock_timeout = '1s'")
        yield reader


def seen_by(reader):
    return reader.execute("SELECT course_id FROM stillhere.latest_scores").fetchall()


def test_the_view_obeys_row_policies(site, lecturer):
    assert seen_by(lecturer) == [("MATH101",)] * 5
    assert len(seen_by(site.admin)) == 10


def test_the_manuals_policy_limits_a_lecturer_and_not_the_dashboards(site):
    site.publish()
    page = (Path(__file__).parents[4] / "docs" / "guides" / "dashboard.md").read_text()
    site.admin.execute("CREATE ROLE dashboards IN ROLE pg_read_all_data")
    site.admin.execute(re.search(r"```pgsql\n(.*?)```", page, re.DOTALL)[1])
    site.admin.execute(
        """CREATE ROLE tutor IN ROLE lecturers;
        INSERT INTO teaches VALUES ('tutor', 'STAT101');
        SET ROLE tutor"""
    )
    assert seen_by(site.admin) == [("STAT101",)] * 5
    site.admin.execute("SET ROLE dashboards")
    assert len(seen_by(site.admin)) == 10


def test_a_reworded_comment_blocks_no_reader_and_sends_no_row(site, lecturer):
    writers = "SELECT xmin::text FROM stillhere.student_scores"
    before = site.admin.execute(writers).fetchall()
    site.db.connection.execute("COMMENT ON COLUMN published.student_scores.as_of IS 'Reworded.'")
    with lecturer.transaction():
        seen_by(lecturer)
        site.publish()
    assert len(seen_by(lecturer)) == 5
    assert site.admin.execute(writers).fetchall() == before
    comment = "SELECT col_description('stillhere.latest_scores'::regclass, 1)"
    assert site.admin.execute(comment).fetchall() == [("Reworded.",)]


def test_a_changed_view_keeps_its_grants_and_rows_are_sent_without_blocking(
    site, lecturer, monkeypatch
):
    site.admin.execute("CREATE VIEW mine AS SELECT days_stale FROM stillhere.latest_scores")
    view = next(d for d in schema.in_layer("published") if d.name.endswith("latest_scores"))
    site.db.connection.execute(
        "DROP VIEW published.latest_scores;"
        "ALTER TABLE published.student_scores ADD COLUMN extra INT DEFAULT 1;"
        + view.statement.replace("compared_with :", "renamed :")
    )
    meanwhile = []
    # It is called once the rows are sent, before they are committed.
    monkeypatch.setattr(sent, "note_deletion", lambda *_: meanwhile.extend(seen_by(lecturer)))
    site.publish()
    assert len(meanwhile) == 5
    assert in_postgres(site) == in_warehouse(site.db)
    assert site.admin.execute("SELECT count(*) FROM mine").fetchall() == [(10,)]


def test_the_schema_of_release_0_1_0_is_upgraded_and_its_readers_keep_reading(site):
    owner = site.admin.info.dbname
    reader, stranger = f'"Dash {owner}"', f"stranger_{owner}"
    site.admin.execute(f"SET ROLE {owner}; {Path(__file__).with_name('release.sql').read_text()}")
    site.admin.execute(
        f"""RESET ROLE; CREATE ROLE {reader}; CREATE ROLE {stranger};
        GRANT USAGE ON SCHEMA stillhere TO PUBLIC;
        CREATE VIEW mine AS SELECT * FROM stillhere.latest_scores;
        GRANT SELECT ON ALL TABLES IN SCHEMA stillhere, public TO {reader};
        GRANT SELECT ON stillhere.latest_scores TO {stranger}"""
    )
    site.publish()
    assert in_postgres(site) == in_warehouse(site.db)
    site.admin.execute(f"SET ROLE {reader}")
    assert len(seen_by(site.admin)) == len(site.admin.execute("TABLE mine").fetchall()) == 10
    site.admin.execute(f"SET ROLE {stranger}")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        site.admin.execute("TABLE stillhere.compared_dates")


def test_a_folder_that_cannot_be_written_does_not_stop_postgres(site):
    (site.root / "published").touch()
    with pytest.raises(StillhereError, match="Could not write to"):
        site.publish()
    assert in_postgres(site) == in_warehouse(site.db)


def test_advisers_get_their_report_while_postgres_refuses(
    postgres, scored_project, tmp_path, monkeypatch
):
    folder = copied(scored_project, tmp_path / "project")
    with (folder / "stillhere.toml").open("a") as file:
        file.write(SETTINGS)
    monkeypatch.setenv("DASHBOARD_URL", postgres.url("postgres", password="wrong"))
    monkeypatch.setattr("stillhere.flows.orchestration.RETRY_SECONDS", [0])
    page = folder / "reports" / str(AS_OF) / "index.html"
    page.unlink()
    assert "Could not log in" in stillhere(folder, "run", "--as-of", AS_OF, status=1).err
    assert page.exists()

    student = query(folder, "SELECT min(student_id) FROM student_scores").item()
    assert "Could not log in" in stillhere(folder, "forget", student, "--yes", status=1).err
    assert page.exists()


def test_someone_elses_table_is_left_alone(site):
    site.admin.execute("CREATE TABLE stillhere.courses AS SELECT 'theirs' AS course_id")
    with pytest.raises(StillhereError, match="choose another postgres_schema"):
        site.publish()
    assert site.admin.execute("TABLE stillhere.courses").fetchall() == [("theirs",)]
    with pytest.raises(psycopg.errors.UndefinedTable):
        site.admin.execute("TABLE stillhere.course_fits")


def test_an_erasure_leaves_no_bytes_in_the_tables_or_their_indexes(site, monkeypatch):
    def files_with_the_id():
        site.admin.execute("CHECKPOINT")
        return site.admin.execute(
            """SELECT count(*) FROM pg_class WHERE relnamespace = 'stillhere'::regnamespace
            AND position('s1234' IN pg_read_binary_file(pg_relation_filepath(oid))) > 0"""
        ).fetchone()[0]

    add_night(site.db, 1, students=1300)
    site.publish()
    assert files_with_the_id()
    site.db.connection.execute("DELETE FROM published.student_scores WHERE student_id = 's1234'")
    site.db.connection.execute("INSERT INTO forgotten (digest) VALUES (sha256('s1234'))")
    with site.connect() as reader, monkeypatch.context() as patch:
        patch.setattr(sent, "ERASURE_WAIT_SECONDS", 0)
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        with pytest.raises(TransientError, match="still in its files"):
            site.publish()
    assert in_postgres(site) == in_warehouse(site.db)
    site.publish()
    assert not files_with_the_id()


def test_a_missing_schema_is_created(postgres, tmp_path, monkeypatch):
    name = postgres.new_database()
    monkeypatch.setenv("DASHBOARD_URL", postgres.url(name))
    ctx = project(tmp_path, SETTINGS + 'postgres_schema = "Early"\n')
    publish(ctx.db, ctx.settings)
    assert postgres.run(name, 'SELECT count(*) FROM "Early".latest_scores') == [(0,)]


@pytest.mark.parametrize(
    ("password", "scheme", "error"),
    [
        ("CANARY", "postgresql", TransientError),
        ("CANARY%zz", "postgresql", SettingsError),
        ("CANARY", "mysql", SettingsError),
    ],
)
def test_a_bad_address_is_never_quoted(postgres, tmp_path, monkeypatch, password, scheme, error):
    url = postgres.url("postgres", password=password).replace("postgresql", scheme)
    monkeypatch.setenv("DASHBOARD_URL", url)
    ctx = project(tmp_path, SETTINGS)
    with pytest.raises(error, match="DASHBOARD_URL") as refusal:
        check(ctx.settings)
    assert "CANARY" not in str(refusal.value)
    assert refusal.value.__cause__ is None


def test_a_missing_driver_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "stillhere.tasks.delivery.publish.postgres", raising=False)
    with pytest.raises(SettingsError, match=r"\.\[postgres\]"):
        check(project(tmp_path, SETTINGS).settings)


def test_a_server_that_hangs_is_given_up_on_and_catches_up_later(site, monkeypatch):
    stopped = []

    def stop_its_process(connection, _):
        stopped.append(connection.info.backend_pid)
        os.kill(stopped[0], signal.SIGSTOP)

    try:
        with monkeypatch.context() as patch, pytest.raises(TransientError, match="stopped answer"):
            patch.setattr(timeouts, "STATEMENT_SECONDS", 5)
            patch.setattr(sent, "note_deletion", stop_its_process)
            site.publish()
    finally:
        os.kill(stopped[0], signal.SIGCONT)
    assert in_duckdb(site.root) == in_warehouse(site.db)
    site.publish()
    assert in_postgres(site) == in_warehouse(site.db)
