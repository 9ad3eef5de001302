from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG

FolderArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="DIR", help="A new or empty folder, or an earlier demo.", show_default="demo"
    ),
]
WrittenConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The settings file to write, as another way to name DIR.",
        show_default=f"DIR/{DEFAULT_CONFIG}",
    ),
]


def demo(folder: FolderArgument = None, config: WrittenConfigOption = None) -> None:
    """Simulate a university in DIR, and run the pipeline on it."""
    folder = folder or (config.parent if config else Path("demo"))
    if config and config.resolve() != (folder / DEFAULT_CONFIG).resolve():
        raise typer.BadParameter(
            f"the demo writes its settings to {folder / DEFAULT_CONFIG}; leave --config out.",
            param_hint="--config",
        )

    from stillhere.flows.demo import demo

    demo(folder)
