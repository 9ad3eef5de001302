"""A warehouse that is missing, damaged or not the project's stops every command that writes."""

import shutil

import duckdb
import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.warehouse import Warehouse
from support.command import query, stillhere
from support.nights import TONIGHT, run_night
from support.published import results
from support.tiers import thorough


def lose(file, _):
    shutil.rmtree(file.parent)


def cut(file, _):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def rot(file, _):
    whole = file.read_bytes()
    file.write_bytes(whole[:12288] + whole[12288:].replace(b"course_viewed", b"course_vieweD"))


def put_back_an_older(file, older):
    shutil.copy(older, file)


def make_a_new(file, _):
    file.unlink()
    with Warehouse.open(file):
        pass


def put_another_database(file, _):
    file.unlink()
    with duckdb.connect(file) as connection:
        connection.execute("CREATE TABLE other (a INTEGER)")


def contents(folder):
    files = (path for name in ("warehouse", "published") for path in (folder / name).rglob("*"))
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize(
    ("mishap", "complaint"),
    [
        (lose, "is missing"),
        (cut, "damaged"),
        (rot, "damaged"),
        *thorough(
            (put_back_an_older, "an older or a different warehouse"),
            (make_a_new, "an older or a different warehouse"),
        ),
        (put_another_database, "not a stillhere warehouse"),
    ],
)
def test_nothing_is_written_and_restore_is_named(after_the_run, day_old, mishap, complaint):
    folder, place = after_the_run, "warehouse/stillhere.duckdb"
    # The published tables are enough to show that the project has run.
    shutil.rmtree(folder / "runs")
    mishap(folder / place, day_old / place)
    before = contents(folder)
    with pytest.raises(StillhereError, match=f"{complaint}.*stillhere restore"):
        run_night(folder, TONIGHT)
    for command in (["check"], ["backup"], ["accept", "freshness"], ["forget", "1", "--yes"]):
        assert complaint in stillhere(folder, *command, status=1).err
    assert contents(folder) == before
    assert (folder / "warehouse").exists() == (mishap is not lose)


@pytest.mark.thorough
def test_after_a_restore_forget_deletes_the_damaged_copy(after_the_run):
    folder, before = after_the_run, results(after_the_run)
    backup = stillhere(folder, "backup").out.strip().rpartition("/")[2]
    rot(folder / "warehouse/stillhere.duckdb", None)
    assert f"stillhere restore {backup}" in stillhere(folder, "check", status=1).err
    stillhere(folder, "restore", backup, "--yes")
    assert results(folder) == before

    student = query(folder, "SELECT min(student_id) FROM student_scores").item()
    assert "-replaced.duckdb is damaged" in stillhere(folder, "forget", student, "--yes").out
    assert [file.name for file in (folder / "backups").glob("*.duckdb*")] == [backup]
