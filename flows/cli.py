"""The command line."""

import pkgutil
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from stillhere.flows import commands
from stillhere.tasks.errors import StillhereError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    # Typer's own tracebacks show local variables, which may hold students' rows.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for module in pkgutil.iter_modules(commands.__path__):
    if module.name != "options":
        app.command()(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"stillhere {version('stillhere')}")
        raise typer.Exit


@app.callback()
def _stillhere(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Early warning for universities: who is still here, who may fail, and whom to contact."""


def main() -> None:
    try:
        app(prog_name="stillhere")
    except StillhereError as error:
        typer.echo(error, err=True)
        sys.exit(error.exit_status)
