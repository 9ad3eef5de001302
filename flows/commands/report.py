from datetime import date
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, parse_day

ReportDateOption = Annotated[
    date | None,
    typer.Option(
        "--as-of",
        parser=parse_day,
        metavar="DATE",
        help="Show only what was known at the end of this day.",
        show_default="the last date run",
    ),
]


def report(as_of: ReportDateOption = None, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Write the HTML report and the outreach workbook from the published tables."""
    from stillhere.flows.config import load_settings
    from stillhere.flows.console import console, working
    from stillhere.flows.dates import as_of_or_yesterday
    from stillhere.flows.session import record_and_publish
    from stillhere.tasks.base.files import keep_files_private
    from stillhere.tasks.delivery.report import OutdatedTables, write

    settings = load_settings(config)
    keep_files_private()
    as_of = as_of and as_of_or_yesterday(settings, as_of)
    with working("Writing the report"):
        try:
            page = write(settings, as_of)
        except OutdatedTables:
            record_and_publish(settings, "report")
            page = write(settings, as_of)
    console.print(str(page))
