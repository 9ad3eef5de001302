"""Prefect, set up to stay quiet and to keep the data out of its database.

Flows take Prefect from here, because it reads its environment when it is first imported.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar

os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_ENABLED", "true")
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "180")
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

from prefect import flow, get_client, task
from prefect.cache_policies import NO_CACHE

from stillhere.tasks.base.errors import TransientError

__all__ = ["as_task", "flow", "reach_prefect", "starting_prefect"]

Result = TypeVar("Result")
RETRY_SECONDS = [2.0, 15.0]


class _Done:
    """Stands for a step that leaves its result in the warehouse, as Prefect cannot follow None."""


def as_task(name: str, work: partial[Result], after: Sequence[object] = ()) -> Result:
    """Run a step as a task.

    Prefect records which earlier step each argument came from. It neither hashes nor stores any
    argument or result, so no student reaches its database.
    """

    @wraps(work.func)
    def step(*arguments: Any, **keywords: Any) -> Any:
        result = work.func(*arguments, **keywords)
        return _Done() if result is None else result

    return task(
        name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=lambda task, task_run, state: isinstance(state.data, TransientError),
    )(step)(*work.args, wait_for=list(after))


def reach_prefect() -> None:
    """Reach the site's server or, where there is none, start a temporary one on loopback."""
    client = get_client(sync_client=True)
    if client.api_healthcheck():
        raise TransientError(
            f"The Prefect server on {client.api_url.host} does not answer. Start it, or unset "
            "PREFECT_API_URL to run without one."
        )


@contextmanager
def starting_prefect() -> Iterator[None]:
    """Let the temporary server, which takes seconds, start while the block imports the models."""
    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(reach_prefect)
        yield
        started.result()
