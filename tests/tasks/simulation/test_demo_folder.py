from dataclasses import replace

import pytest

from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.simulation import TINY
from stillhere.tasks.simulation.demo_folder import RECEIPT, write_demo

ONE_TERM = replace(TINY, finished_terms=0)


def test_a_demo_can_be_written_again_and_leaves_other_files_alone(tmp_path):
    config = write_demo(tmp_path, ONE_TERM).config
    (tmp_path / "notes.txt").write_text("mine")
    config.unlink()
    write_demo(tmp_path, ONE_TERM)
    assert config.is_file()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_an_interrupted_demo_is_finished(tmp_path):
    (tmp_path / RECEIPT).touch()
    (tmp_path / "stillhere.toml").write_text("# A simul")
    assert "[outreach]" in write_demo(tmp_path, ONE_TERM).config.read_text()


@pytest.mark.parametrize("target", [".", "stillhere.toml"])
def test_a_folder_or_file_of_the_users_is_refused(tmp_path, target):
    (tmp_path / "stillhere.toml").write_text("mine")
    with pytest.raises(SettingsError, match="not an earlier demo"):
        write_demo(tmp_path / target, ONE_TERM)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["stillhere.toml", "exports/jade/real.csv"])
def test_work_done_in_an_earlier_demo_is_not_overwritten(tmp_path, name):
    write_demo(tmp_path, ONE_TERM)
    (tmp_path / name).write_text("mine")
    with pytest.raises(SettingsError, match=f"{name} was changed or added"):
        write_demo(tmp_path, ONE_TERM)
    assert (tmp_path / name).read_text() == "mine"


def test_a_folder_that_cannot_be_made_gets_one_sentence(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StillhereError, match="cannot be written"):
        write_demo(tmp_path / "file" / "demo", ONE_TERM)
