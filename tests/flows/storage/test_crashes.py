"""However a run dies, readers keep a whole run's output, and the next run makes up for it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import nights
from support.faults import on_small_disk, python
from support.published import in_duckdb, in_parquet, results

pytestmark = pytest.mark.slow

RUN = """
import sys
from stillhere.tasks.base.errors import StillhereError
from support.nights import run_night
try:
    run_night(*sys.argv[1:])
except StillhereError as error:
    sys.exit(str(error))
"""


@pytest.fixture(autouse=True)
def children_find_support(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(nights.__file__).parents[1]), prepend=os.pathsep)


def test_sigkill_in_and_after_each_transaction(before_the_run, undisturbed):
    folder, old, new = before_the_run, in_duckdb(before_the_run), results(undisturbed)
    early, late = ["validate", nights.MID_LOAD, "load", "risk", "facts"], ["publish", "report"]
    program = [sys.executable, "-m", "support.nights"]
    subprocess.run([*program, folder, str(nights.TONIGHT), *early, *late], check=True)
    for step in early + late:
        seen = folder / "after" / step
        assert in_duckdb(seen) == in_parquet(seen), step
        assert in_duckdb(seen) == old if step in early else results(seen) == new, step

    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == new
    runs = in_duckdb(folder)["runs"]
    assert sum("'interrupted'" in run for run in runs) == len(early + late)


def test_no_step_before_publishing_touches_what_readers_see(before_the_run):
    def files():
        paths = (before_the_run / "published").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def runner(step, work, after):
        result = work()
        untouched[step] = files() == old
        return result

    old, untouched = files(), {}
    nights.run_night(before_the_run, nights.TONIGHT, runner)
    assert {"validate", "grid", "withdrawal", "risk", "facts"} <= untouched.keys()
    assert [step for step in untouched if not untouched[step]] == ["publish", "report"]


@pytest.mark.parametrize("spare_kilobytes", [100, 4000])
def test_a_full_disk(before_the_run, undisturbed, spare_kilobytes):
    folder = before_the_run
    old = in_duckdb(folder)
    done = on_small_disk(folder, spare_kilobytes, python(RUN, folder, nights.TONIGHT))
    assert done.returncode == 1
    assert "free space" in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert in_duckdb(folder) == in_parquet(folder) == old
    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == results(undisturbed)
