import sys
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption
from stillhere.tasks.base.errors import SettingsError

_PLATFORMS = (
    "moodle (exported tables), moodle-db, moodle-logs, canvas, brightspace, blackboard, sakai, "
    "xapi or other"
)
_USUAL = "moodle"


def init(
    config: ConfigOption = DEFAULT_CONFIG,
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"The learning platform: {_PLATFORMS}. Without it, a terminal asks, and a script "
            f"gets {_USUAL}.",
        ),
    ] = None,
) -> None:
    """Write a commented settings file for your learning platform."""
    from stillhere.tasks.base.files import keep_files_private
    from stillhere.tasks.settings.template import template

    if platform is None and sys.stdin.isatty() and not config.exists():
        platform = typer.prompt(f"Which learning platform? {_PLATFORMS}", _USUAL)
    text = template(platform or _USUAL)
    keep_files_private()
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise SettingsError(
            f"{config} already exists; edit it, or name another with --config."
        ) from None
    except OSError as error:
        raise SettingsError(
            f"{config} cannot be written ({error.strerror}); check --config."
        ) from None
    typer.echo(
        f"Wrote {config} for --platform {platform or _USUAL}. Set the time zone, sources and terms "
        "in it, then do `stillhere check`."
    )
