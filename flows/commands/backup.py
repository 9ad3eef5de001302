import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption


def backup(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Copy the warehouse to backups/, check the copy, and print its path."""
    from stillhere.flows.backup import back_up

    typer.echo(back_up(config))
