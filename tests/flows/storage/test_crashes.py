"""However a run dies, readers keep a whole run's output, and the next run makes up for it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import nights
from support.faults import on_small_disk, python
from support.published import in_duckdb, in_parquet, results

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


def test_sigkill_at_each_step(before_the_run, undisturbed):
    folder, (clean, record) = before_the_run, undisturbed
    old, new = in_duckdb(folder), results(clean)
    steps = list(record.stage_seconds)
    steps.insert(steps.index("load"), nights.MID_LOAD)
    assert {"validate", "grid", "withdrawal", "risk", "publish", "report"} <= set(steps)

    subprocess.run(
        [sys.executable, "-m", "support.nights", folder, str(nights.TONIGHT), *steps], check=True
    )
    for place, step in enumerate(steps):
        seen = folder / "after" / step
        assert in_duckdb(seen) == in_parquet(seen), step
        if place < steps.index("publish"):
            assert in_duckdb(seen) == old, step
        else:
            assert results(seen) == new, step

    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == new
    runs = in_duckdb(folder)["runs"]
    assert sum("'interrupted'" in run for run in runs) == len(steps)


@pytest.mark.parametrize("spare_kilobytes", [100, 4000])
def test_a_full_disk(before_the_run, undisturbed, spare_kilobytes):
    folder = before_the_run
    old = in_duckdb(folder)
    done = on_small_disk(folder, spare_kilobytes, python(RUN, folder, nights.TONIGHT))
    assert done.returncode == 1
    assert "free space" in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert in_duckdb(folder) == in_parquet(folder) == old
    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == results(undisturbed[0])
