"""Ending a run that `serve` started when `serve` is killed, which Prefect does not do."""

import os

from stillhere.tasks.base.processes import end_with

_SUPERVISOR = "STILLHERE_SERVE_PID"


def supervise() -> None:
    """Mark the processes that this one starts from now on as its own."""
    os.environ[_SUPERVISOR] = str(os.getpid())


def end_with_supervisor() -> None:
    if supervisor := os.environ.pop(_SUPERVISOR, None):
        end_with(int(supervisor))
