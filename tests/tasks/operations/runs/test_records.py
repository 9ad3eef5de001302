"""A small file of our own that is damaged stops nothing, unless going on would do harm."""

from datetime import date, datetime

import polars as pl
import pytest

from stillhere.flows import status
from stillhere.flows.config import load_settings
from stillhere.flows.session import open_run
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.files import replacing
from stillhere.tasks.operations.runs import records
from stillhere.tasks.warehouse import forgotten

DAMAGE = {
    "emptied": lambda whole: b"",
    "zeroed": lambda whole: bytes(len(whole)),
    "cut off": lambda whole: whole[:-9],
    "not text": lambda whole: b"\xff" + whole[1:],
}
damages = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "stillhere.toml").write_text('[sources.ou]\nkind = "oulad"\npath = "."\n')
    return load_settings(tmp_path / "stillhere.toml")


@damages
def test_a_damaged_record_is_left_out_and_status_names_it(settings, damage):
    for run_id in "12":
        record = records.RunRecord(
            run_id=run_id,
            command="run",
            as_of=date(2024, 4, 28),
            started_at=datetime(2024, 4, 29),
            code_version="",
            settings_hash="",
        )
        records.write(settings, record)
    file = settings.runs_dir / "2" / "run.json"
    file.write_bytes(damage(file.read_bytes()))

    found = status.gather(settings)
    assert [run["run_id"] for run in found["runs"]] == ["1"]
    assert [str(file) in problem["message"] for problem in found["problems"]] == [True]


def test_a_run_follows_one_whose_small_files_were_all_emptied(settings):
    for _ in range(2):
        for pattern in ("runs/*/run.json", "warehouse/*.txt", "published/.current/manifest.json"):
            for file in settings.root.glob(pattern):
                file.write_bytes(b"")
        with open_run(settings, "accept") as run:
            run.publish()
    runs = pl.read_parquet(settings.published_dir / "parquet" / "runs")
    assert runs["status"].to_list() == ["succeeded", "succeeded"]


@damages
def test_a_damaged_list_of_forgotten_students_is_refused(tmp_path, damage):
    ids = pl.DataFrame(
        [(None, digit * 64, None, None) for digit in "ab"], forgotten.SCHEMA, orient="row"
    )
    forgotten.add(tmp_path, ids)
    assert forgotten.listed(tmp_path).equals(ids)
    file = tmp_path / forgotten.FILE_NAME
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(StillhereError, match="forgotten students, is damaged"):
        forgotten.listed(tmp_path)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    file = tmp_path / "file"
    file.write_text("old")
    with pytest.raises(OSError), replacing(file) as draft:
        draft.write_text("half of the n")
        raise OSError
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
