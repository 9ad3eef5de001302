"""A project that each release wrote goes through the migrations. See release/make_project.py."""

import shutil
from datetime import date
from pathlib import Path

import duckdb
import polars as pl
import pytest

from stillhere.tasks.warehouse import Warehouse
from support.command import query, stillhere
from support.nights import run_night
from support.project import opened, rows
from support.releases import unpacked
from support.warehouse import layout, tables_with_repeated_keys

# Each release, and the format that it stores.
FORMATS = {"0.1.0": 1, "0.2.0": 15}
BACKED_UP, LAST_SCORED, NEXT = date(2024, 4, 22), date(2024, 4, 23), date(2024, 4, 24)
# What no later version may lose or alter. Each may gain columns.
KEPT = {
    "student_scores": "as_of",
    "daily_activity": "date",
    "outreach_list": "as_of",
    "outreach_weeks": "as_of",
}
EVENTS = "SELECT event_id, occurred_at, lms_user_id, lms_course_id FROM history.events"


@pytest.fixture(scope="module", params=FORMATS)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def released(release, tmp_path_factory):
    return unpacked(release, tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def upgraded(released, tmp_path_factory):
    """The project after its first night under this version, and that night's record."""
    folder = shutil.copytree(released, tmp_path_factory.mktemp("upgraded") / "u", symlinks=True)
    return folder, run_night(folder, NEXT)


@pytest.fixture
def folder(upgraded, tmp_path):
    return shutil.copytree(upgraded[0], tmp_path / "university", symlinks=True)


def ask(file, sql):
    with duckdb.connect(file, read_only=True) as connection:
        return connection.execute(sql).fetchall()


def assert_kept(released, folder, until):
    for table, day in KEPT.items():
        old = query(released, f"FROM {table} WHERE {day} <= ? ORDER BY ALL", until)
        columns = ", ".join(old.columns)
        new = query(folder, f"SELECT {columns} FROM {table} WHERE {day} <= ? ORDER BY ALL", until)
        assert old.height, table
        assert new.equals(old), table


def late_data(record):
    return [problem.message for problem in record.problems if problem.check_name == "late_data"]


def test_a_report_can_be_asked_for_before_the_first_run(released, tmp_path):
    folder = shutil.copytree(released, tmp_path / "university", symlinks=True)
    (folder / "reports").mkdir()
    (details := folder / "reports/.finished.parquet").touch()
    page = Path(stillhere(folder, "report").out.strip()).read_text()
    assert not details.exists()
    listed = query(folder, "FROM outreach_list QUALIFY as_of = max(as_of) OVER ()")["student_id"]
    assert [student in page for student in listed] == [True] * len(listed) != []


def test_it_upgrades_by_itself_with_nothing_lost_and_no_false_warning(release, released, upgraded):
    folder, record = upgraded
    assert (record.status, late_data(record)) == ("succeeded", [])
    assert record.students == query(released, "FROM latest_scores WHERE status = 'scored'").height
    assert_kept(released, folder, LAST_SCORED)
    old, new = (root / "warehouse/stillhere.duckdb" for root in (released, folder))
    # Only 0.1.0 stored anonymous answers.
    anonymous = set(ask(old, f"{EVENTS} WHERE anonymous")) if release == "0.1.0" else set()
    assert set(ask(old, EVENTS)) - set(ask(new, EVENTS)) == anonymous
    assert len(ask(new, EVENTS)) == len(set(ask(new, EVENTS))) > len(ask(old, EVENTS))
    assert set(query(released, "FROM runs")["run_id"]) < set(query(folder, "FROM runs")["run_id"])

    forgotten = (released / "forgotten_student.txt").read_text()
    assert query(folder, "FROM student_scores WHERE student_id = ?", forgotten).is_empty()
    copies = [file.name for file in (folder / "backups").glob("format-*")]
    assert copies == [f"format-{FORMATS[release]}.duckdb"]


def test_blind_marked_work_is_kept_where_anonymous_answers_go(tmp_path):
    file = unpacked("0.1.0", tmp_path) / "warehouse" / "stillhere.duckdb"
    hand_ins = f"{EVENTS} WHERE event_name = 'assessable_submitted' ORDER BY ALL"
    with duckdb.connect(file) as old:
        old.execute("UPDATE history.events SET anonymous = true WHERE kind = 'assignment'")
    before, answers = ask(file, hand_ins), f"{EVENTS} WHERE event_name = 'response_submitted'"
    assert ask(file, answers)
    Warehouse.open(file).connection.close()
    assert ask(file, hand_ins) == before != []
    assert ask(file, answers) == []


def test_the_migrated_schema_is_a_fresh_one_and_its_keys_hold(upgraded):
    with opened(upgraded[0]) as ctx, Warehouse.in_memory() as fresh:
        assert layout(ctx.db.connection) == layout(fresh.connection)
        assert tables_with_repeated_keys(ctx.db.connection) == []


@pytest.mark.world
@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_data_that_really_come_late_with_an_upgrade_are_reported(folder):
    with opened(folder) as ctx:
        # As if an older version had hashed the same facts in another way.
        ctx.db.connection.execute(
            """UPDATE ledger SET method = 'older', inputs = if(result = 'scores', '0', inputs);
            UPDATE fact_digests SET digest = 0"""
        )
        [(event,)] = rows(
            ctx,
            """SELECT max(event_id) FROM history.events
            JOIN accounts USING (lms_user_id) JOIN course_links USING (lms_course_id)
            SEMI JOIN published.latest_scores USING (course_id, student_id)
            WHERE event_name = 'course_viewed' AND NOT impersonated""",
        )
    path = folder / "exports/moodle/mdl_logstore_standard_log.csv"
    log = pl.read_csv(path.read_bytes(), infer_schema=False)
    late = log.filter(id=str(event)).with_columns(id=pl.lit("999999"))
    pl.concat([log, late]).write_csv(path)
    [message] = late_data(run_night(folder, LAST_SCORED))
    assert message.endswith(f"--from {NEXT} --to {NEXT}")


@pytest.mark.world
def test_old_backups_are_reached_by_forget_and_still_restore(released, folder):
    [backup] = (folder / "backups").glob("*Z.duckdb")
    stillhere(folder, "restore", backup, "--yes")
    assert_kept(released, folder, BACKED_UP)

    student = query(folder, "SELECT min(student_id) FROM outreach_list").item()
    records = f"SELECT count(*) FROM history.records WHERE student_id = '{student}'"
    files = [folder / "warehouse/stillhere.duckdb", *(folder / "backups").glob("*.duckdb")]
    assert all(ask(file, records) > [(0,)] for file in files)
    stillhere(folder, "forget", student, "--yes")
    assert all(ask(file, records) == [(0,)] for file in files)

    record = run_night(folder, NEXT)
    assert (record.status, late_data(record)) == ("succeeded", [])
    assert query(folder, "FROM student_scores WHERE student_id = ?", student).is_empty()
