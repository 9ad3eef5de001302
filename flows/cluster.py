"""Spreading the models' batches over a Dask cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from stillhere.tasks.base.errors import SettingsError, TransientError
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
    with DaskTaskRunner(**where) as runner:
        client = _checked_client(runner, cluster)

        # Plain functions, not Prefect tasks, so workers need no route to Prefect's server either.
        def map_on_cluster(function: Callable[[Any], Any], batches: Sequence[Any]) -> list[Any]:
            if not batches:
                return []
            return client.gather(
                client.map(function, client.scatter(batches, hash=False), pure=False)
            )

        yield map_on_cluster


def _checked_client(runner: Any, cluster: str) -> Any:
    """Connect, and make sure that the workers would compute what this process would."""
    try:
        client = runner.client
        client.wait_for_workers(1, timeout=60)
    except OSError:
        raise TransientError(
            f"The Dask cluster {cluster} does not answer or has no worker. Start it, or take "
            "cluster out of [dask]."
        ) from None
    versions = client.run(code_version, on_error="return")
    if others := sorted(name for name, found in versions.items() if found != code_version()):
        raise SettingsError(
            f"The Dask worker {others[0]} does not have stillhere {code_version()}. Install the "
            "same release and libraries on every worker."
        )
    return client
