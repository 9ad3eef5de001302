import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

from stillhere.tasks.delivery.publish import parquet, publish
from stillhere.tasks.delivery.publish.versions import is_unshared
from support.faults import python
from support.published import add_night, in_duckdb, in_parquet, in_warehouse, project

OLD_CLIENT = Path(os.environ.get("STILLHERE_OLD_DUCKDB", Path(sys.prefix) / "duckdb-1.1"))


@pytest.fixture
def ctx(tmp_path):
    """Three nights across the end of a month, published under an awkward name."""
    ctx = project(tmp_path / "Māori [2022] o'clock=1")
    for night in range(3):
        add_night(ctx.db, night)
    publish(ctx.db, ctx.settings)
    return ctx


def assert_publishes(ctx):
    publish(ctx.db, ctx.settings)
    root = ctx.settings.root
    assert in_duckdb(root) == in_parquet(root) == in_warehouse(ctx.db)


def test_an_empty_warehouse_gives_every_table_with_its_columns(tmp_path):
    ctx = project(tmp_path)
    assert_publishes(ctx)
    scores = pl.read_parquet(tmp_path / "published/parquet/student_scores")
    assert scores.columns == ctx.db.connection.table("published.student_scores").columns
    assert scores.schema["student_id"] == pl.String


def test_readers_follow_added_altered_and_deleted_rows(ctx):
    for change in [
        "UPDATE published.courses SET module = 'M' WHERE course_id = 'MATH101'",
        "UPDATE published.runs SET as_of = NULL WHERE run_id = 'run-1'",
        "DELETE FROM published.student_scores WHERE as_of >= '2022-04-01' OR student_id = 's2'",
        "DELETE FROM published.daily_activity; DELETE FROM published.runs WHERE as_of IS NULL",
    ]:
        ctx.db.connection.execute(change)
        assert_publishes(ctx)
    add_night(ctx.db, 0, courses=["MATH101"], run_id="again")
    assert_publishes(ctx)


@pytest.mark.thorough
def test_values_swapped_between_rows_are_noticed(ctx):
    update = "UPDATE published.courses SET closed_on = end_date - if(module = 'MATH101', ?, ?)::INT"
    ctx.db.connection.execute(update, [1, 2])
    publish(ctx.db, ctx.settings)
    ctx.db.connection.execute(update, [2, 1])
    assert_publishes(ctx)


def test_only_the_months_that_changed_are_written(ctx):
    folder = ctx.settings.published_dir / "parquet/student_scores"
    before = {file.name[:7]: file.stat().st_ino for file in folder.iterdir()}
    add_night(ctx.db, 3)
    publish(ctx.db, ctx.settings)
    kept = {file.name[:7]: file.stat().st_ino == before[file.name[:7]] for file in folder.iterdir()}
    assert kept == {"2022-03": True, "2022-04": False}

    version = folder.resolve()
    publish(ctx.db, ctx.settings)
    assert folder.resolve() == version


@pytest.mark.thorough
def test_a_month_with_many_rows_has_several_files_and_only_the_last_grows(ctx, monkeypatch):
    def files():
        folder = ctx.settings.published_dir / "parquet/student_scores"
        return {file.name.split(".")[0]: file.stat().st_ino for file in folder.iterdir()}

    monkeypatch.setattr(parquet, "FULL_FILE_ROWS", 20)
    for night in (3, 4):
        add_night(ctx.db, night)
    assert_publishes(ctx)
    before = files()
    add_night(ctx.db, 5)
    assert_publishes(ctx)
    kept = {name: inode == before[name] for name, inode in files().items()}
    assert kept == {"2022-03": True, "2022-04": True, "2022-04-03": False}

    # This moves each later day of the month to another file.
    add_night(ctx.db, 2, students=10, run_id="again")
    assert_publishes(ctx)
    assert set(files()) == {"2022-03", "2022-04", "2022-04-02", "2022-04-04"}


@pytest.mark.thorough
def test_a_summary_follows_its_scores_and_its_last_activity(ctx):
    execute = ctx.db.connection.execute
    execute("""INSERT INTO published.student_summary (as_of, student_id, courses, highest_p_fail)
        VALUES ('2022-03-30', 's0', ['MATH101'], 0.1)""")
    publish(ctx.db, ctx.settings)
    add_night(ctx.db, 0, run_id="again")
    for change in ["highest_p_fail = 0.2", "last_active_date = '2022-03-29'"]:
        execute(f"UPDATE published.student_summary SET {change}")
        assert_publishes(ctx)


@pytest.mark.thorough
def test_the_file_before_last_is_patched_with_all_that_it_missed(ctx, monkeypatch):
    if not is_unshared(ctx.settings.published_dir / "stillhere.duckdb"):
        pytest.skip("needs Linux, and a temporary folder on a disk")
    add_night(ctx.db, 3)
    publish(ctx.db, ctx.settings)
    monkeypatch.setattr(shutil, "copyfile", lambda *_: pytest.fail("The file was copied."))
    ctx.db.connection.execute("DELETE FROM published.student_scores WHERE as_of = '2022-03-31'")
    assert_publishes(ctx)
    add_night(ctx.db, 0, run_id="again")
    assert_publishes(ctx)


@pytest.mark.thorough
@pytest.mark.parametrize("is_linked", [False, True], ids=["being copied", "linked"])
def test_a_file_that_is_shared_without_a_lock_is_never_patched(ctx, tmp_path, is_linked):
    path, link = (ctx.settings.published_dir / "stillhere.duckdb").resolve(), tmp_path / "link"
    before = path.read_bytes()
    with path.open("rb") as opened:
        if is_linked:
            link.hardlink_to(path)
            opened.close()
        for night in (3, 4):
            add_night(ctx.db, night)
            publish(ctx.db, ctx.settings)
        assert (link.read_bytes() if is_linked else opened.read()) == before
    assert_publishes(ctx)


@pytest.mark.thorough
def test_an_earlier_file_that_was_written_to_is_not_used_again(ctx):
    earlier = (ctx.settings.published_dir / ".current").resolve()
    add_night(ctx.db, 3)
    publish(ctx.db, ctx.settings)
    delete_rows_as_a_careless_reader(earlier)
    add_night(ctx.db, 4)
    assert_publishes(ctx)


@pytest.mark.thorough
def test_one_earlier_version_is_kept_for_a_reader_in_mid_scan(ctx):
    for night in (3, 4):
        files = list((ctx.settings.published_dir / "parquet/student_scores").resolve().iterdir())
        add_night(ctx.db, night)
        publish(ctx.db, ctx.settings)
        assert sum(len(pl.read_parquet(file.read_bytes())) for file in files) == 10 * night
    assert len(list(ctx.settings.published_dir.glob(".version-*"))) == 2


@pytest.mark.thorough
@pytest.mark.parametrize("nights", [[0, 2], [3], [40]], ids=["two months", "one", "a new month"])
def test_a_reader_that_spans_a_publish_cannot_mix_two_runs(ctx, nights):
    def listed(table):
        return list((ctx.settings.published_dir / "parquet" / table).iterdir())

    scores, courses = listed("student_scores"), listed("courses")
    for night in nights:
        add_night(ctx.db, night, run_id="later")
    publish(ctx.db, ctx.settings)
    assert [file.exists() for file in scores] == [False, False]
    assert listed("courses") == courses


@pytest.mark.thorough
def test_a_new_column_reaches_readers(ctx):
    ctx.db.connection.execute("ALTER TABLE published.daily_activity ADD COLUMN extra INT DEFAULT 1")
    assert_publishes(ctx)


def delete_rows_as_a_careless_reader(published):
    with duckdb.connect(published / "stillhere.duckdb") as connection:
        connection.execute("DELETE FROM student_scores")


def copy_following_links(published):
    moved = published.rename(published.with_name("moved"))
    shutil.copytree(moved, published)


@pytest.mark.thorough
def test_damaged_output_is_made_again(ctx):
    for damage in [
        lambda published: (published / "stillhere.duckdb").unlink(),
        lambda published: min(published.glob("parquet/student_scores/*")).write_text("x"),
        delete_rows_as_a_careless_reader,
        copy_following_links,
        shutil.rmtree,
    ]:
        damage(ctx.settings.published_dir)
        assert_publishes(ctx)
        assert (ctx.settings.published_dir / "parquet").is_symlink()


READER = """
import duckdb, sys
def count(connection):
    print(connection.execute("SELECT count(DISTINCT (as_of, course_id, student_id)) FROM student_scores").fetchall()[0][0], flush=True)
with duckdb.connect(sys.argv[1], read_only=True) as connection:
    print("open", flush=True)
    input()
    count(connection)
count(duckdb.connect(sys.argv[1], read_only=True))
"""  # noqa: E501


def test_an_open_reader_blocks_nothing_and_keeps_its_snapshot_until_it_reconnects(ctx):
    command = python(READER, ctx.settings.published_dir / "stillhere.duckdb")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as reader:
        assert reader.stdout.readline() == "open\n"
        # After the second, the file that the reader holds has been deleted.
        for night in (3, 4):
            add_night(ctx.db, night)
            publish(ctx.db, ctx.settings)
        assert reader.communicate("\n")[0].split() == ["30", "50"]


OLD_READER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb
connection = duckdb.connect(sys.argv[2] + "/stillhere.duckdb", read_only=True)
def rows(query):
    return sorted(map(repr, connection.execute(query).fetchall()))
tables = [name for name, in connection.execute("SHOW TABLES").fetchall()]
print(json.dumps({
    "version": duckdb.__version__,
    "duckdb": {name: rows(f"FROM {name}") for name in tables},
    "parquet": {name: rows(f"FROM '{sys.argv[2]}/parquet/{name}/*.parquet'") for name in tables},
    "undescribed": rows("FROM duckdb_columns() WHERE NOT internal AND coalesce(comment, '') = ''"),
}))
"""


@pytest.mark.world
@pytest.mark.skipif(
    not OLD_CLIENT.is_dir() and not os.environ.get("CI"),
    reason=f"needs an old client: pip install --target {OLD_CLIENT} duckdb==1.1.3",
)
def test_a_duckdb_1_1_client_reads_every_table_and_comment(tmp_path):
    ctx = project(tmp_path)
    # Enough rows to be compressed, in a file that has been patched as well as created.
    for night in (0, 7):
        add_night(ctx.db, night, students=2500)
        publish(ctx.db, ctx.settings)
    command = [sys.executable, "-I", "-S", "-c", OLD_READER, OLD_CLIENT, tmp_path / "published"]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    expected = {name: sorted(rows.elements()) for name, rows in in_warehouse(ctx.db).items()}
    assert found["version"].startswith("1.1.")
    assert found["duckdb"] == found["parquet"] == expected
    assert len(expected["latest_scores"]) == 5000
    assert found["undescribed"] == []


def test_a_file_system_with_no_hard_links_gets_copies(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    ctx = project(tmp_path)
    for night in (0, 40):
        add_night(ctx.db, night)
        publish(ctx.db, ctx.settings)
    assert len(in_parquet(tmp_path)["student_scores"]) == 20
    assert in_parquet(tmp_path) == in_duckdb(tmp_path)
