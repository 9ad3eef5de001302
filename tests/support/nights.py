"""The real flows without Prefect, which would double the cost of a small night."""

import inspect
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

from stillhere.flows import backfill, nightly, session
from stillhere.flows.session import directly
from stillhere.tasks.core import load
from stillhere.tasks.simulation import AS_OF
from support.blank import FewRows
from support.faults import die

# In mid-week, when a run has little to train.
TONIGHT = AS_OF - timedelta(3)
# Not a step of the flow, but the moment before the new rows are committed.
MID_LOAD = "mid-load"
CHEAP_MODELS = '\n[grid]\nrecipes = ["active_days"]\n[risk]\ntrees = 5\n'


def run_night(folder, as_of, runner=directly):
    return _run(nightly, nightly.nightly, runner, folder, date.fromisoformat(str(as_of)))


def run_backfill(folder, first, last, every, runner=directly):
    return _run(backfill, backfill.backfill, runner, folder, first, last, every)


def _run(module, flow, runner, folder, *arguments):
    with (
        patch.multiple(module, as_task=runner, conclude=lambda record: record),
        patch.object(session, "Warehouse", FewRows),
    ):
        return inspect.unwrap(flow.fn)(Path(folder, "stillhere.toml"), *arguments)


def without_report(step, work, after=()):
    """A runner for a night of which only the tables are read."""
    return None if step == "report" else work()


def die_after(fatal_step, folder, as_of):
    def runner(step, work, after=()):
        result = work()
        if step == fatal_step:
            die()
        return result

    build = load.build
    with patch.object(load, "build", lambda *given: runner(MID_LOAD, lambda: build(*given))):
        run_night(folder, as_of, runner)
