"""However a run dies, readers keep a whole run's output, and the next run makes up for it."""

import pytest

from stillhere.tasks.base.errors import StillhereError
from support import nights
from support.faults import killed, on_small_disk
from support.published import in_duckdb, in_parquet, results


@pytest.mark.world
def test_sigkill_in_and_after_each_transaction(before_the_run, undisturbed):
    folder, old, new = before_the_run, in_duckdb(before_the_run), results(undisturbed)
    early, late = ["validate", nights.MID_LOAD, "load", "risk", "facts"], ["publish", "report"]
    for step in early + late:
        killed(nights.die_after, step, folder, nights.TONIGHT)
        seen = in_duckdb(folder)
        assert seen == in_parquet(folder), step
        assert seen == old if step in early else results(folder) == new, step

    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == new
    runs = in_duckdb(folder)["runs"]
    assert sum("'interrupted'" in run for run in runs) == len(early + late)


@pytest.mark.thorough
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


@pytest.mark.world
def test_a_full_disk(before_the_run, undisturbed):
    folder, old = before_the_run, in_duckdb(before_the_run)
    for spare_kilobytes in (100, 4000):
        with pytest.raises(StillhereError, match="free space"):
            on_small_disk(folder, spare_kilobytes, nights.run_night, folder, nights.TONIGHT)
        assert in_duckdb(folder) == in_parquet(folder) == old
    nights.run_night(folder, nights.TONIGHT)
    assert results(folder) == results(undisturbed)
