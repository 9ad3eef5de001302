from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption


def grid(
    course: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="A finished course to search, with nested sampling at its best cell.",
            show_default="every finished course",
        ),
    ] = None,
    as_of: AsOfOption = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Find the week and activity threshold that best foretold failing."""
    from stillhere.flows.grid import search

    search(config, course, as_of)
