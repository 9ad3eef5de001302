from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption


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
