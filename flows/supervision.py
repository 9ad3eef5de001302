"""Ending a run that `serve` started when `serve` is killed, which Prefect does not do."""

import os
import signal
import threading
import time

_SUPERVISOR = "STILLHERE_SERVE_PID"


def supervise() -> None:
    """Mark the processes that this one starts from now on as its own."""
    os.environ[_SUPERVISOR] = str(os.getpid())


def end_with_supervisor() -> None:
    if supervisor := os.environ.pop(_SUPERVISOR, None):
        threading.Thread(target=_watch, args=(int(supervisor),), daemon=True).start()


def _watch(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    # A run is safe to kill at any step. A gentler signal would wait for Prefect's dead server.
    os.kill(os.getpid(), signal.SIGKILL)
