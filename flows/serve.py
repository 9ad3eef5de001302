"""The schedule: the flows as Prefect deployments, on the site's server or on a local one."""

import asyncio
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import prefect
from prefect.deployments import run_deployment
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from stillhere.flows import SERVE_PID
from stillhere.flows.backfill import backfill
from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import local_now
from stillhere.flows.nightly import nightly
from stillhere.flows.prefect_server.connection import Server, connected
from stillhere.flows.prefect_server.launch import SECRET
from stillhere.flows.send import send
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.operations.runs import health, records
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse.lock import writer_is_active

_LOOK_SECONDS = 5


def serve_flows(config: Path) -> None:
    settings = load_settings(config)
    schedule, morning = (_schedule(config, settings, key) for key in ("cron", "send_cron"))
    # Two projects on one server must not replace each other's deployments.
    name = f"{settings.root.name.replace('&', '')}-{seed_for(socket.gethostname(), config):08x}"
    login = "" if get_current_settings().api.url else f" (login in {settings.prefect_dir / SECRET})"
    with connected(settings, serving=True) as server:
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
        if settings.mail.url_env:
            deployments.append(
                send.to_deployment(
                    name,
                    schedule=morning,
                    parameters={"config": str(config)},
                    entrypoint_type=EntrypointType.MODULE_PATH,
                )
            )
        runs = records.read(settings)
        if runs and not health.has_last_night(settings, runs, local_now(settings)):
            run_deployment(deployments[0].apply(), timeout=0)
        console.print(
            f'Serving {name} at "{settings.schedule.cron}" in {settings.timezone}. '
            f"Prefect's UI: {get_current_settings().ui_url}{login}"
        )
        os.environ[SERVE_PID] = str(os.getpid())
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(settings, server, deployments))


async def _serve(settings: Settings, server: Server, deployments: list[Any]) -> None:
    """Until it is stopped, or the server is lost."""
    serving = asyncio.create_task(
        prefect.aserve(*deployments, limit=1, print_starting_message=False)
    )
    while await asyncio.to_thread(server.answers):
        if (await asyncio.wait([serving], timeout=_LOOK_SECONDS))[0]:
            return serving.result()
    # Prefect's runner would print its errors for minutes, and then kill the run under way. It
    # shares this thread, so it stands still while that run finishes.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    while writer_is_active(settings):
        time.sleep(1)
    print(
        "Prefect's server stopped answering, so `stillhere serve` has ended; start it again, and "
        "see `stillhere status` for how the last run went.",
        file=sys.stderr,
        flush=True,
    )
    # The runner cannot shut down without the server. Our other processes end with this one.
    os._exit(1)


def _schedule(config: Path, settings: Settings, key: str) -> Schedule:
    try:
        return Cron(getattr(settings.schedule, key), timezone=settings.timezone)
    except ValueError:
        raise SettingsError(
            f'{config}, schedule.{key}: it is not a cron line; write one like "0 2 * * *".'
        ) from None
