"""How long a run waits for anything outside its own process. Each is many times the usual wait."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

Result = TypeVar("Result")

# For a sign of life from Prefect's server, or for it to take a notification or a run's last events.
ANSWER_SECONDS: float = 20
# For one call to a side process. The longest, Prefect's first start, takes about 20 s.
SIDE_PROCESS_SECONDS: float = 180
# For a batch of fits, or a report that another command is writing. At 751 courses neither takes a
# minute.
WORK_SECONDS: float = 1800
# For one statement in PostgreSQL. After an erasure, one rewrites years of scores.
STATEMENT_SECONDS: float = 3600


@contextmanager
def after(seconds: float, end_the_wait: Callable[[], object]) -> Iterator[None]:
    """If the block takes this long, another thread calls a function that will make it fail."""
    timer = threading.Timer(seconds, end_the_wait)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """A call's result, or TimeoutError. It is for calls that cannot be ended, only left behind."""
    outcome = Future[Result]()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    # Python would wait for an executor's thread as it exits.
    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    return outcome.result(seconds)


def limit_postgres(connection: Any, seconds: float) -> None:
    """Make psycopg hang up on a server that has hung, and so cannot keep a timeout of its own."""
    wait = connection.wait

    def hang_up() -> None:
        with socket.socket(fileno=os.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)

    def limited(*arguments: Any, **keywords: Any) -> Any:
        with after(seconds, hang_up):
            return wait(*arguments, **keywords)

    connection.wait = limited
