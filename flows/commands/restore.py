from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, YesOption


def restore(
    backup: Annotated[Path, typer.Argument(help="A backup's path, or its name in backups/.")],
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Put a backup in the warehouse's place, and publish it. Forgotten students stay forgotten."""
    from stillhere.flows.backup import restore_backup

    restore_backup(config, backup, yes=yes)
