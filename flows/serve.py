"""The schedule: both flows as Prefect deployments, on the site's server or on a local one."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stillhere.flows.orchestration import reach_prefect  # isort: skip
import prefect
from prefect.deployments import run_deployment
from prefect.schedules import Cron, Schedule
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.types.entrypoint import EntrypointType

from stillhere.flows.backfill import backfill
from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import local_now
from stillhere.flows.nightly import nightly
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.operations.runs import health, journal
from stillhere.tasks.settings import Settings

SERVER_START_SECONDS = 180


def serve_flows(config: Path) -> None:
    settings = load_settings(config)
    schedule = _schedule(config, settings)
    # Two projects on one server must not replace each other's deployments.
    name = f"{settings.root.name.replace('&', '')}-{seed_for(socket.gethostname(), config):08x}"
    with _server(settings):
        # Prefect types these as perhaps coroutines, which they are only in async code.
        deployments: list[Any] = [
            nightly.to_deployment(
                name,
                schedule=schedule,
                parameters={"config": str(config), "scheduled": True},
                entrypoint_type=EntrypointType.MODULE_PATH,
            ),
            backfill.to_deployment(
                name, parameters={"config": str(config)}, entrypoint_type=EntrypointType.MODULE_PATH
            ),
        ]
        runs = journal.read(settings)
        if runs and not health.has_last_night(settings, runs, local_now(settings)):
            run_deployment(deployments[0].apply(), timeout=0)
        console.print(
            f'Serving {name} at "{settings.schedule.cron}" in {settings.timezone}. '
            f"Prefect's UI: {get_current_settings().ui_url}"
        )
        prefect.serve(*deployments, limit=1, print_starting_message=False)


def _schedule(config: Path, settings: Settings) -> Schedule:
    try:
        return Cron(settings.schedule.cron, timezone=settings.timezone)
    except ValueError:
        raise SettingsError(
            f'{config}, schedule.cron: it is not a cron line; write one like "0 2 * * *".'
        ) from None


@contextmanager
def _server(settings: Settings) -> Iterator[None]:
    if get_current_settings().api.url:
        reach_prefect()
        yield
        return
    port, home = settings.schedule.port, settings.root / "prefect"
    _require_free(port)
    home.mkdir(exist_ok=True)
    url = f"http://127.0.0.1:{port}/api"
    command = ["-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    environment = {"PREFECT_HOME": str(home), "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")}
    # Being told to stop must stop the server too, even while it is starting.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        (home / "server.log").open("w") as log,
        subprocess.Popen(
            [sys.executable, *command],
            env=os.environ | environment | {"PREFECT_API_URL": url},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as server,
        temporary_settings({PREFECT_API_URL: url}),
    ):
        try:
            _wait_for(server, home / "server.log")
            yield
        finally:
            server.terminate()


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise SettingsError(
            f"Port {port} is taken. If that is a Prefect server, set PREFECT_API_URL to use it; "
            "else set another port under [schedule]."
        ) from None


def _wait_for(server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + SERVER_START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return reach_prefect()
        except TransientError:
            time.sleep(0.5)
    raise StillhereError(f"Prefect's server did not start; {log} says why.")
