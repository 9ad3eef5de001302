import shutil
from datetime import timedelta

import pytest

from stillhere.tasks.simulation import TINY, simulate
from support.nights import TONIGHT, run_night
from support.once import built_once


@pytest.fixture(scope="session")
def day_old(tmp_path_factory):
    """A simulated university that was last run the night before TONIGHT, with new exports."""

    def build(folder):
        earlier = TONIGHT - timedelta(1)
        simulate(folder, TINY, earlier)
        run_night(folder, earlier)
        simulate(folder, TINY, TONIGHT)

    return built_once(tmp_path_factory, "day_old", build)


@pytest.fixture(scope="session")
def undisturbed(day_old, tmp_path_factory):
    """The same after a run for TONIGHT."""

    def build(folder):
        shutil.copytree(day_old, folder, symlinks=True, dirs_exist_ok=True)
        run_night(folder, TONIGHT)

    return built_once(tmp_path_factory, "undisturbed", build)


@pytest.fixture
def before_the_run(day_old, tmp_path):
    return shutil.copytree(day_old, tmp_path / "university", symlinks=True)


@pytest.fixture
def after_the_run(undisturbed, tmp_path):
    return shutil.copytree(undisturbed, tmp_path / "university", symlinks=True)
