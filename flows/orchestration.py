"""Prefect, set up to stay quiet and to keep the data out of its database.

Flows take Prefect from here, because it reads its environment when it is first imported.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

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


def as_task(name: str, work: Callable[[], Result]) -> Result:
    """Run a step as a task. It has no arguments, so Prefect has nothing to walk, hash or store."""
    return task(
        name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=lambda task, task_run, state: isinstance(state.data, TransientError),
    )(work)()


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
