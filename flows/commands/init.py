import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption
from stillhere.tasks.base.errors import SettingsError


def init(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Write a commented settings file to start from."""
    from stillhere.flows.session import keep_files_private
    from stillhere.tasks.settings.template import template

    keep_files_private()
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("x", encoding="utf-8") as file:
            file.write(template())
    except FileExistsError:
        raise SettingsError(
            f"{config} already exists; edit it, or name another with --config."
        ) from None
    except OSError as error:
        raise SettingsError(
            f"{config} cannot be written ({error.strerror}); check --config."
        ) from None
    typer.echo(
        f"Wrote {config}. Set the time zone, sources and terms in it, then do `stillhere check`."
    )
