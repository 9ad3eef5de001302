from datetime import date
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, YesOption, parse_day


def retract(
    source: Annotated[str, typer.Argument(help="The source's name in the settings.")],
    day: Annotated[
        date | None,
        typer.Argument(
            parser=parse_day,
            metavar="DATE",
            help="A registrar's extract's date; for another source, that of the run that read it.",
        ),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="In place of DATE: delete all that was read from the source."),
    ] = False,
    events: Annotated[
        bool, typer.Option("--events", help="Delete the events that came with it too.")
    ] = False,
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Withdraw a wrong extract or export from the history. The next run redoes its dates."""
    from stillhere.flows.retract import retract_rows

    if everything == (day is not None):
        raise typer.BadParameter("give either DATE or --all.")
    retract_rows(config, source, day, events=events, yes=yes)
