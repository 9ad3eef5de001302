"""The commands that take the list to the advisers, and messages to the students."""

from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption
from stillhere.flows.commands.results import ReportDateOption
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


def messages(
    as_of: ReportDateOption = None,
    templates: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Instead, copy the templates into a folder to edit."),
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Show a night's messages to students as they would read. It sends nothing."""
    from stillhere.flows.messages import as_they_read, start_templates

    typer.echo(start_templates(templates) if templates else as_they_read(config, as_of))


def send(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Mail the advisers their week's notice and, if that is on, the students their messages.

    Each mail goes once.
    """
    from stillhere.flows.config import load_settings
    from stillhere.tasks.advising.notices import require_settings

    settings = load_settings(config)
    if not settings.messages.send:
        require_settings(settings)
    launch.launch(settings.prefect_dir)

    from stillhere.flows.send import send

    typer.echo(send(config.absolute()))
