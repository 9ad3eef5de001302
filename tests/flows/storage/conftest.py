import shutil
from datetime import timedelta

import pytest

from stillhere.tasks.simulation import TINY, simulate
from support.nights import TONIGHT, run_night


@pytest.fixture(scope="session")
def day_old(tmp_path_factory):
    """A simulated university that was last run the night before TONIGHT, with new exports."""
    folder = tmp_path_factory.mktemp("day_old")
    earlier = TONIGHT - timedelta(1)
    simulate(folder, TINY, earlier)
    run_night(folder, earlier)
    simulate(folder, TINY, TONIGHT)
    return folder


@pytest.fixture(scope="session")
def undisturbed(day_old, tmp_path_factory):
    """The same after a run for TONIGHT, and that run's record."""
    folder = shutil.copytree(day_old, tmp_path_factory.mktemp("undisturbed") / "u", symlinks=True)
    return folder, run_night(folder, TONIGHT)


@pytest.fixture
def before_the_run(day_old, tmp_path):
    return shutil.copytree(day_old, tmp_path / "university", symlinks=True)


@pytest.fixture
def after_the_run(undisturbed, tmp_path):
    return shutil.copytree(undisturbed[0], tmp_path / "university", symlinks=True)
