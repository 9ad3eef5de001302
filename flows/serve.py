"""The schedule: both flows as Prefect deployments, on the site's server or on a local one."""

import socket
from pathlib import Path
from typing import Any

import prefect
from prefect.deployments import run_deployment
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from stillhere.flows import supervision
from stillhere.flows.backfill import backfill
from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import local_now
from stillhere.flows.nightly import nightly
from stillhere.flows.prefect_server.connection import connected
from stillhere.flows.prefect_server.launch import SECRET
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.operations.runs import health, records
from stillhere.tasks.settings import Settings


def serve_flows(config: Path) -> None:
    settings = load_settings(config)
    schedule = _schedule(config, settings)
    # Two projects on one server must not replace each other's deployments.
    name = f"{settings.root.name.replace('&', '')}-{seed_for(socket.gethostname(), config):08x}"
    login = "" if get_current_settings().api.url else f" (login in {settings.prefect_dir / SECRET})"
    with connected(settings, serving=True):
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
        runs = records.read(settings)
        if runs and not health.has_last_night(settings, runs, local_now(settings)):
            run_deployment(deployments[0].apply(), timeout=0)
        console.print(
            f'Serving {name} at "{settings.schedule.cron}" in {settings.timezone}. '
            f"Prefect's UI: {get_current_settings().ui_url}{login}"
        )
        supervision.supervise()
        prefect.serve(*deployments, limit=1, print_starting_message=False)


def _schedule(config: Path, settings: Settings) -> Schedule:
    try:
        return Cron(settings.schedule.cron, timezone=settings.timezone)
    except ValueError:
        raise SettingsError(
            f'{config}, schedule.cron: it is not a cron line; write one like "0 2 * * *".'
        ) from None
