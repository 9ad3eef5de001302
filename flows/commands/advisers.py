"""The commands that take the list to the advisers."""

from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption
from stillhere.flows.prefect_server import launch


def web(
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65_535, help="The port. 0 takes any.", show_default="[web] port"
        ),
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Serve the newest report to those who may see it, and record their calls, until stopped."""
    from stillhere.flows.web.server import serve_web

    serve_web(config.absolute(), port)


def send(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Mail each adviser how many students wait on the newest list. Each mail goes once."""
    from stillhere.flows.config import load_settings
    from stillhere.tasks.advising.notices import require_settings

    settings = load_settings(config)
    require_settings(settings)
    launch.launch(settings.prefect_dir)

    from stillhere.flows.send import send

    typer.echo(send(config.absolute()))
