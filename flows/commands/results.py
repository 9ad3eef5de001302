"""The commands that show the results, and how good they are."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption, parse_day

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
    from stillhere.flows.console import console
    from stillhere.flows.dates import as_of_or_yesterday
    from stillhere.flows.progress import working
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


def dbt(
    schema: Annotated[
        str | None,
        typer.Option(
            "--schema",
            metavar="NAME",
            help="The schema in which dbt finds the tables.",
            show_default="PostgreSQL's if the settings publish there, else main",
        ),
    ] = None,
    database: Annotated[
        str | None,
        typer.Option("--database", metavar="NAME", help="Their database, if not dbt's own."),
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Print a dbt sources.yml for the published tables, with descriptions, keys and freshness."""
    from stillhere.tasks.delivery.publish.dbt import sources_yml

    typer.echo(sources_yml(schema or _published_schema(config), database), nl=False)


def _published_schema(config: Path) -> str:
    from stillhere.flows.config import load_settings

    publish = load_settings(config).publish
    return publish.postgres_schema if publish.postgres_url_env else "main"


SinceOption = Annotated[
    date | None,
    typer.Option(
        "--since",
        parser=parse_day,
        metavar="DATE",
        help="Replay only the courses that began on or after this day.",
    ),
]


def evaluate(
    as_of: AsOfOption = None, since: SinceOption = None, config: ConfigOption = DEFAULT_CONFIG
) -> None:
    """Replay past courses, and compare the models with simple rules."""
    from stillhere.flows.evaluate import evaluate_past, print_evaluation

    print_evaluation(evaluate_past(config, as_of, since or date.min))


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


def study(
    repetitions: Annotated[
        int, typer.Option(min=0, max=100_000, help="Samples per cell for maximum likelihood.")
    ] = 1000,
    bayes_repetitions: Annotated[
        int,
        typer.Option(min=0, max=10_000, help="Samples per cell for Bayes; each takes far longer."),
    ] = 10,
    output: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="A new CSV file for every figure.")
    ] = Path("study.csv"),
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same figures.")] = 0,
    processes: Annotated[
        int | None, typer.Option(min=1, help="How many to use.", show_default="one per core")
    ] = None,
) -> None:
    """Repeat the EWW paper's simulation study of bias and RMSE. It needs no settings or data."""
    from stillhere.flows.study import write_study
    from stillhere.tasks.models.survival.study import cells

    write_study(cells(repetitions, bayes_repetitions, seed), output, processes)
