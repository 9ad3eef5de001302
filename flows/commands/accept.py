from datetime import date
from enum import StrEnum
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption, parse_day


class Check(StrEnum):
    freshness = "freshness"
    bad_rows = "bad_rows"
    students_vanished = "students_vanished"
    rows_vanished = "rows_vanished"
    nobody_scored = "nobody_scored"
    settings_changed = "settings_changed"


def accept(
    check: Annotated[Check, typer.Argument(help="The check, as the failed run named it.")],
    as_of: AsOfOption = None,
    since: Annotated[
        date | None,
        typer.Option(
            "--from", parser=parse_day, metavar="DATE", help="Accept from this day on too."
        ),
    ] = None,
    source: Annotated[str | None, typer.Option(help="Accept it for this source only.")] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Let the run for a date go past a check that you have looked into. It goes on the record."""
    from stillhere.flows.accept import accept_check

    typer.echo(accept_check(config, check.value, source, since, as_of))
