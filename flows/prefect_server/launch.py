"""Starting and stopping the project's own server, without importing Prefect here."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.processes import SideProcess, at_exit, side_process

HOST = "127.0.0.1"
SECRET = "secret"
_OWN = "stillhere.flows.prefect_server.own"
_launched: set[SideProcess] = set()


def prepare() -> None:
    """Have a run's server import Prefect while the settings are read, which saves 0.5 s of 8."""
    if (server := _process(None)) not in _launched:
        server.begin(f"{_OWN}:is_needed")


def launch(folder: Path, port: int | None = None) -> SideProcess:
    """Begin to start a server, once. The process's result is Prefect's settings for reaching it.

    With a port it is for `serve`, and has the scheduler and the UI too.
    """
    server = _process(port)
    if server not in _launched:
        _launched.add(server)
        server.begin(f"{_OWN}:start", folder, port)
        at_exit(lambda: _stop(server))
    return server


def remedy(folder: Path) -> str:
    return (
        f"Check the disk's free space and the permissions of {folder}. If they are fine, delete "
        "that folder: it holds only Prefect's history, its secret and its saved blocks."
    )


def _process(port: int | None) -> SideProcess:
    # A site's web proxy could not reach the server, and must not see its secret. The server
    # inherits this, since some of its services are its own clients.
    if not proxy_bypass(HOST):
        os.environ["no_proxy"] = ",".join(filter(None, [getproxies().get("no"), HOST]))
    return side_process(f"Prefect's {'scheduler' if port else 'server'}")


def _stop(server: SideProcess) -> None:
    with suppress(StillhereError):
        server.begin(f"{_OWN}:stop")
        server.result(timeouts.ANSWER_SECONDS)
