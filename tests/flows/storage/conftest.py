import shutil
from datetime import timedelta

import pytest

from stillhere.tasks.simulation import AS_OF, TINY, simulate
from support.nights import run_night


@pytest.fixture(scope="session")
def week_old(tmp_path_factory):
    """A simulated university that was last run a week before AS_OF. Its exports are up to AS_OF."""
    folder = tmp_path_factory.mktemp("week_old")
    earlier = AS_OF - timedelta(7)
    simulate(folder, TINY, earlier)
    run_night(folder, earlier)
    simulate(folder, TINY, AS_OF)
    return folder


@pytest.fixture(scope="session")
def undisturbed(week_old, tmp_path_factory):
    """The same after a run for AS_OF, and that run's record."""
    folder = shutil.copytree(week_old, tmp_path_factory.mktemp("undisturbed") / "u", symlinks=True)
    return folder, run_night(folder, AS_OF)


@pytest.fixture
def before_the_run(week_old, tmp_path):
    return shutil.copytree(week_old, tmp_path / "university", symlinks=True)


@pytest.fixture
def after_the_run(undisturbed, tmp_path):
    return shutil.copytree(undisturbed[0], tmp_path / "university", symlinks=True)
