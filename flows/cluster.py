"""Spreading the models' batches over a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.base.version import code_version
from stillhere.tasks.context import Mapper, map_in_threads
from stillhere.tasks.settings import Settings

LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "threads_per_worker": 1,
    "silence_logs": logging.CRITICAL,
}


@contextmanager
def mapper(settings: Settings) -> Iterator[Mapper]:
    """A way to map over batches: on the cluster in the settings, or else in this process."""
    cluster = settings.dask.cluster
    if cluster is None:
        yield map_in_threads
        return
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise SettingsError(
            'dask.cluster needs the dask extra; in stillhere\'s folder, do pip install ".[dask]".'
        ) from None

    where: dict[str, Any] = (
        {"cluster_kwargs": LOCAL} if cluster == "local" else {"address": cluster}
    )
    runner = DaskTaskRunner(**where).__enter__()
    try:
        with _sentence_if_silent(cluster):
            client = runner.client
            client.wait_for_workers(1, timeout=60)
            _check_versions(client)

        # Plain functions, not Prefect tasks, so workers need no route to Prefect's server either.
        def map_on_cluster(function: Callable[[Any], Any], given: Iterable[Any]) -> list[Any]:
            if not (batches := list(given)):
                return []
            with _sentence_if_silent(cluster):
                sent = _patiently(partial(client.scatter, batches, hash=False))
                return [_patiently(job.result) for job in client.map(function, sent, pure=False)]

        yield map_on_cluster
    finally:
        # A cluster that is lost after the last fit does not fail the run.
        with suppress(OSError):
            runner.__exit__(None, None, None)


def _patiently(call: Callable[[], Any]) -> Any:
    return timeouts.within(timeouts.WORK_SECONDS, call)


@contextmanager
def _sentence_if_silent(cluster: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except (OSError, CancelledError, KilledWorker):
        raise StillhereError(
            f"The Dask cluster {cluster} does not answer or has no worker. Start it, or take "
            "cluster out of [dask]."
        ) from None


def _check_versions(client: Any) -> None:
    """Make sure that the workers would compute what this process would."""
    ask = partial(client.run, code_version, on_error="return")
    versions = timeouts.within(timeouts.SIDE_PROCESS_SECONDS, ask)
    if others := sorted(name for name, found in versions.items() if found != code_version()):
        raise SettingsError(
            f"The Dask worker {others[0]} does not have stillhere {code_version()}. Install the "
            "same release and libraries on every worker."
        )
