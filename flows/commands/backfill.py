from datetime import date
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, parse_day
from stillhere.flows.prefect_server import launch


def backfill(
    first: Annotated[
        date, typer.Option("--from", parser=parse_day, metavar="DATE", help="The first date.")
    ],
    last: Annotated[
        date, typer.Option("--to", parser=parse_day, metavar="DATE", help="The last date.")
    ],
    every: Annotated[int, typer.Option(metavar="DAYS", help="Days between dates.")] = 1,
    courses: Annotated[
        list[str] | None,
        typer.Option("--course", metavar="ID", help="Only this course. May be repeated."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Redo dates that are up to date.")] = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Score past dates as a run for each would. It resumes where it stopped."""
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import backfill_dates

    settings = load_settings(config)
    backfill_dates(settings, first, last, every)
    launch.launch(settings.prefect_dir)

    from stillhere.flows.backfill import backfill
    from stillhere.flows.summary import summarise

    summarise(settings, lambda: backfill(config.absolute(), first, last, every, courses, force))
