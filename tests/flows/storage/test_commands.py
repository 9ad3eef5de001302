"""backup, restore, forget and prune, as a user types them."""

import shutil
import stat
from datetime import timedelta
from functools import partial

import duckdb
import pytest
from typer.testing import CliRunner

from stillhere.flows.cli import app
from stillhere.flows.config import load_settings
from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.warehouse.lock import writer_lock
from support import command
from support.faults import killed_at, on_small_disk
from support.nights import TONIGHT, run_night
from support.personal import holds
from support.published import in_duckdb, in_parquet, results

WRITTEN = ("warehouse", "published", "reports", "runs", "backups", "requests")


def stillhere(folder, *arguments, answer=None):
    arguments = [*map(str, arguments), "--config", str(folder / "stillhere.toml")]
    return CliRunner().invoke(app, arguments, input=answer, catch_exceptions=False)


def ask(file, query, *parameters):
    with duckdb.connect(file, read_only=True) as connection:
        return connection.execute(query, parameters).fetchall()


def written_files(folder):
    return [path for name in WRITTEN for path in (folder / name).rglob("*") if path.is_file()]


def traces(folder, value):
    """The folders that have the value in their bytes or in their rows."""
    files = (file for file in written_files(folder) if not file.is_symlink())
    return {file.relative_to(folder).parts[0] for file in files if holds(file, [value])}


def listed_student(folder):
    query = "SELECT student_id FROM outreach_list ORDER BY as_of DESC, position LIMIT 1"
    return ask(folder / "published/stillhere.duckdb", query)[0][0]


@pytest.mark.thorough
def test_a_backup_restores_a_lost_project_and_the_next_run_goes_on(before_the_run, undisturbed):
    folder = before_the_run
    old = results(folder)
    backup = stillhere(folder, "backup").output.strip()
    for name in ("warehouse", "published"):
        shutil.rmtree(folder / name)
    assert "later lists and scores are lost" in stillhere(folder, "restore", backup, "--yes").output
    assert results(folder) == old
    run_night(folder, TONIGHT)
    assert results(folder) == results(undisturbed)
    assert not [file for file in written_files(folder) if file.stat().st_mode & stat.S_IRWXO]


def test_restore_asks_first_and_keeps_what_it_replaces_even_if_damaged(after_the_run):
    folder, warehouse = after_the_run, after_the_run / "warehouse/stillhere.duckdb"
    before = results(folder)
    stillhere(folder, "backup")
    [backup] = (folder / "backups").iterdir()
    warehouse.write_text("damaged")
    warehouse.with_suffix(".duckdb.wal").write_text("its last commits")
    assert stillhere(folder, "restore", backup.name, answer="n\n").exit_code == 1
    assert warehouse.read_text() == "damaged"
    assert "keeping any later" in stillhere(folder, "restore", backup.name, answer="y\n").output
    assert results(folder) == before
    kept = sorted((folder / "backups").glob("*-replaced.*"))
    assert [file.read_text() for file in kept] == ["damaged", "its last commits"]


def test_restore_refuses_what_it_cannot_use_and_changes_nothing(after_the_run):
    folder, warehouse = after_the_run, after_the_run / "warehouse/stillhere.duckdb"
    before = warehouse.read_bytes()
    newer = shutil.copy(warehouse, folder / "newer.duckdb")
    with duckdb.connect(newer) as connection:
        connection.execute("UPDATE schema_version SET version = 9999")
    (folder / "cut.duckdb").write_bytes(before[: len(before) // 2])
    (folder / "rotten.duckdb").write_bytes(before[:12288] + before[12288:].replace(b"web", b"wet"))
    for file, complaint in [
        (newer, "written by a newer stillhere"),
        (folder / "published/stillhere.duckdb", "is not a backup"),
        (folder / "stillhere.toml", "cannot be opened"),
        (folder / "cut.duckdb", "cannot be opened|is sound"),
        (folder / "rotten.duckdb", "cannot be opened|is sound"),
        ("absent.duckdb", "There is no backup"),
    ]:
        with pytest.raises(StillhereError, match=complaint):
            stillhere(folder, "restore", file, "--yes")
        assert warehouse.read_bytes() == before


@pytest.mark.world
def test_a_backup_that_fills_the_disk_leaves_no_file(after_the_run):
    folder = after_the_run
    done = on_small_disk(folder, 300, partial(command.stillhere, status=1), folder, "backup")
    assert done.err.startswith("Could not write")
    assert list((folder / "backups").iterdir()) == []


@pytest.mark.parametrize("command", [["backup"], ["forget", "1", "--yes"]])
def test_a_second_writer_is_refused(after_the_run, command):
    with (
        writer_lock(load_settings(after_the_run / "stillhere.toml")),
        pytest.raises(StillhereError, match="Another stillhere command"),
    ):
        stillhere(after_the_run, *command)


@pytest.mark.thorough
def test_forget_leaves_no_trace_and_neither_a_run_nor_a_restore_brings_it_back(after_the_run):
    folder, student = after_the_run, listed_student(after_the_run)
    elsewhere = shutil.copy(stillhere(folder, "backup").output.strip(), folder / "off-site.duckdb")
    (folder / "warehouse/scratch").mkdir()
    (folder / "warehouse/scratch/left by a killed run").write_text(student)
    (folder / "people.csv").write_text(f"student_id,name\n{student},CANARY Name\n")
    with (folder / "stillhere.toml").open("a") as config:
        config.write('\n[report]\ndirectory = "people.csv"\n')
    stillhere(folder, "report")
    stillhere(folder, "export", student)
    assert traces(folder, "CANARY Name") == {"reports", "requests"}
    before = in_duckdb(folder)
    reports = sorted((folder / "reports").glob("*/index.html"))

    refused = stillhere(folder, "forget", student, answer="n\n")
    assert refused.exit_code == 1
    assert all(
        place in refused.output for place in ("history.events", "student_scores", "backups/")
    )
    assert traces(folder, student) == {"warehouse", "published", "reports", "backups", "requests"}

    assert stillhere(folder, "forget", student, "--yes").exit_code == 0
    assert traces(folder, student) == traces(folder, "CANARY Name") == set()
    after = in_duckdb(folder)
    assert after == in_parquet(folder)
    for table in ("student_scores", "daily_activity", "outreach_list"):
        assert set(after[table]) == {row for row in before[table] if f"'{student}'" not in row}
    assert sorted((folder / "reports").glob("*/index.html")) == reports

    # The worst case: the warehouse is lost, and the only backup was made before.
    shutil.rmtree(folder / "warehouse")
    stillhere(folder, "restore", elsewhere, "--yes")
    assert traces(folder, student) == set()
    (folder / "exports").rename(folder / "moved")
    config = folder / "stillhere.toml"
    config.write_text(config.read_text().replace('"exports/', '"moved/'))
    run_night(folder, TONIGHT)
    assert traces(folder, student) == set()


@pytest.mark.world
def test_a_killed_forget_is_finished_by_running_it_again(after_the_run):
    folder, student = after_the_run, listed_student(after_the_run)
    stillhere(folder, "backup")
    arguments = [folder, "forget", student, "--yes"]
    killed_at("os.rename", "Z.duckdb.partial", command.stillhere, *arguments)
    assert "forgotten before" in stillhere(*arguments).output
    assert traces(folder, student) == set()


@pytest.mark.thorough
def test_forgetting_an_unknown_id_is_an_error(after_the_run):
    with pytest.raises(SettingsError, match="No student has that id"):
        stillhere(after_the_run, "forget", "' OR true --", "--yes")
    assert not (after_the_run / "backups").exists()


@pytest.mark.thorough
def test_prune_shows_the_courses_and_then_deletes_them(after_the_run, monkeypatch):
    folder, published = after_the_run, after_the_run / "published/stillhere.duckdb"
    with pytest.raises(SettingsError, match="Retention is off"):
        stillhere(folder, "prune", "--yes")
    monkeypatch.setattr("stillhere.flows.dates.today", lambda _: TONIGHT + timedelta(1))
    [(oldest, end)] = ask(published, "SELECT course_id, end_date FROM courses ORDER BY 2 LIMIT 1")
    with (folder / "stillhere.toml").open("a") as config:
        config.write(f"\n[retention]\nkeep_days = {(TONIGHT - end).days - 1}\n")
    ended = "SELECT min(end_date) FROM daily_activity JOIN courses USING (course_id)"
    scores = results(folder)["student_scores"]

    assert oldest in stillhere(folder, "prune", answer="n\n").output
    assert ask(published, ended) == [(end,)]
    stillhere(folder, "prune", "--yes")
    assert ask(published, ended) > [(end,)]
    assert results(folder)["student_scores"] == scores
    assert "nothing to delete" in stillhere(folder, "prune").output
    assert run_night(folder, TONIGHT).status == "succeeded"
