"""The real nightly flow without Prefect's server, and a program that kills it at given steps."""

import inspect
import os
import shutil
import signal
import sys
import traceback
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

from stillhere.flows import backfill, nightly
from stillhere.flows.session import directly
from stillhere.tasks.core import load
from stillhere.tasks.simulation import AS_OF

# In mid-week, when a run has little to train.
TONIGHT = AS_OF - timedelta(3)
# Not a step of the flow, but the moment before the new rows are committed.
MID_LOAD = "mid-load"


def run_night(folder, as_of, runner=directly):
    with patch.multiple(nightly, as_task=runner, conclude=lambda record: record):
        bare = inspect.unwrap(nightly.nightly.fn)
        return bare(Path(folder, "stillhere.toml"), date.fromisoformat(str(as_of)))


def run_backfill(folder, first, last, every):
    with patch.multiple(backfill, as_task=directly, conclude=lambda record: record):
        return backfill.backfill.fn(Path(folder, "stillhere.toml"), first, last, every)


def kill_at_each(folder, as_of, *steps):
    """Run once per step, dying as it ends, and copy published/ to after/STAGE each time."""
    # Imported once here, not again in every child.
    import great_expectations  # noqa: F401

    for step in steps:
        if child := os.fork():
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, step
            shutil.copytree(
                Path(folder, "published"), Path(folder, "after", step, "published"), symlinks=True
            )
        else:
            _run_until(folder, as_of, step)


def _run_until(folder, as_of, fatal_step):
    def runner(step, work, after=()):
        result = work()
        if step == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    build = load.build
    try:
        with patch.object(load, "build", lambda *given: runner(MID_LOAD, lambda: build(*given))):
            run_night(folder, as_of, runner)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


if __name__ == "__main__":
    kill_at_each(*sys.argv[1:])
