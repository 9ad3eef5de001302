"""Processes that work for this one, and end with it however it ends."""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError


def end_with(parent: int) -> None:
    """Kill this process as soon as its parent has gone. A run is safe to kill at any step."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def collect_garbage_rarely() -> None:
    """The libraries load millions of lasting objects, which Python would walk again and again.

    Over a night's three processes on OULAD, each line saves about 1.6 s of 30 s of CPU.
    """
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


class SideProcess:
    """Hosts a library that takes seconds to import, so that another core does the importing.

    Functions are named as "module:function", since this process must not import them. Unlike the
    standard library's pools, it does not run the caller's script again.
    """

    def __init__(self, purpose: str) -> None:
        self._purpose, self._awaited, self.is_ended = purpose, 0, False
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), str(os.getpid())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        at_exit(self.end)

    def begin(self, function: str, *arguments: object) -> None:
        """Have a function called, after those begun before, and go on without waiting."""
        with self._waiting():
            self._pipe.send((function, arguments))
        self._awaited += 1

    def result(self, seconds: float | None = None) -> Any:
        """What the function begun last returns or raises."""
        with self._waiting(seconds):
            while self._awaited:
                self._answer = self._pipe.recv_bytes()
                self._awaited -= 1
        # Some errors cannot be unpickled. Left uncounted, one would hang the next call.
        value, error = pickle.loads(self._answer)
        if error:
            raise error
        return value

    def call(self, function: str, *arguments: object) -> Any:
        self.begin(function, *arguments)
        return self.result()

    @contextmanager
    def _waiting(self, seconds: float | None = None) -> Iterator[None]:
        try:
            with timeouts.after(seconds or timeouts.SIDE_PROCESS_SECONDS, self._process.kill):
                yield
        except (EOFError, OSError):
            self.end()
            raise StillhereError(
                f"The process for {self._purpose} has ended or stopped answering. Check that the "
                "machine has enough memory, and run again."
            ) from None

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self.is_ended = True


_running: dict[tuple[str, int], SideProcess] = {}


def side_process(purpose: str) -> SideProcess:
    """This process's side process for a purpose, which is started if it has none."""
    if (key := (purpose, os.getpid())) not in _running or _running[key].is_ended:
        _running[key] = SideProcess(purpose)
    return _running[key]


def end_side_process(purpose: str) -> None:
    if side := _running.pop((purpose, os.getpid()), None):
        side.end()


def at_exit(function: Any) -> None:
    """Call a function as this process ends, though not as a fork of it does.

    Prefect's clients send what they still hold from this same hook, which runs last in, first out.
    """
    owner = os.getpid()
    threading._register_atexit(lambda: os.getpid() == owner and function())  # type: ignore[attr-defined]


def _serve(pipe: Connection) -> None:
    while True:
        function, arguments = pipe.recv()
        try:
            pipe.send((resolve_name(function)(*arguments), None))
        except Exception as error:
            pipe.send((None, error))
        del arguments


if __name__ == "__main__":
    collect_garbage_rarely()
    # A service manager signals every process at once, and the parent still needs this one to end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    end_with(int(sys.argv[2]))
    try:
        _serve(Connection(int(sys.argv[1])))
    finally:
        # With no traceback, since a library's error can quote a row.
        os._exit(0)
