"""Pointing Prefect's clients at a server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from urllib.request import getproxies, proxy_bypass

import prefect
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import get_current_settings, temporary_settings

from stillhere.flows.prefect_server.launch import HOST, forget_failure, launch, remedy
from stillhere.flows.session import storage_faults
from stillhere.tasks.base.errors import StillhereError, TransientError
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.settings import Settings


@contextmanager
def connected(settings: Settings, *, serving: bool = False) -> Iterator[None]:
    """Give Prefect a server. For `serve`, the project's own has the scheduler and the UI too."""
    if get_current_settings().api.url:
        _reach_the_sites()
        options, advice = {}, "Check PREFECT_API_URL, and its key or login."
    else:
        options, advice = _reach_our_own(settings, serving), remedy(settings.prefect_dir)
    try:
        with temporary_settings(options):
            yield
    except PrefectHTTPStatusError as error:
        raise StillhereError(
            f"Prefect's server refused a request (status {error.response.status_code}). {advice}"
        ) from None


def _reach_the_sites() -> None:
    with prefect.get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TransientError(
                f"The Prefect server on {client.api_url.host} does not answer. Start it, or unset "
                "PREFECT_API_URL to run without one."
            )


def _reach_our_own(settings: Settings, serving: bool) -> dict[Any, Any]:
    keep_files_private()
    if not proxy_bypass(HOST):
        # A site's web proxy could not reach this server, and must not see its secret.
        os.environ["no_proxy"] = ",".join(filter(None, [getproxies().get("no"), HOST]))
    server = launch(settings.prefect_dir, settings.schedule.port if serving else None)
    # Every night needs these, and this process would otherwise only wait.
    for library in ("pandas", "scipy.stats"):
        import_module(library)
    try:
        with storage_faults(settings):
            return server.result()
    except StillhereError:
        forget_failure(server)
        raise
