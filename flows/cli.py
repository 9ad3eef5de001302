"""The command line."""

import sys
import traceback
from importlib.metadata import version
from types import TracebackType
from typing import Annotated

import typer

from stillhere.flows.commands.advisers import messages, send, web
from stillhere.flows.commands.nights import accept, backfill, run, serve, status
from stillhere.flows.commands.results import dbt, evaluate, grid, report, study
from stillhere.flows.commands.starting import check, demo, init
from stillhere.flows.commands.storage import (
    backup,
    explain,
    export,
    forget,
    prune,
    restore,
    retract,
)
from stillhere.tasks.base.errors import StillhereError, sentence
from stillhere.tasks.base.processes import collect_garbage_rarely

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    # Typer's own tracebacks show local variables, which may hold students' rows.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *(demo, init, check),
    *(run, backfill, serve, status, accept),
    *(web, messages, send),
    *(report, dbt, evaluate, grid, study),
    *(backup, restore, retract, explain, export, forget, prune),
):
    app.command()(command)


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
    collect_garbage_rarely()
    try:
        app(prog_name="stillhere")
    except StillhereError as error:
        typer.echo(error, err=True)
        sys.exit(error.exit_status)
    finally:
        # What is not written to a terminal ends up in a log or in cron's mail.
        if not sys.stderr.isatty():
            sys.excepthook = _print_without_text


def _print_without_text(_: object, error: BaseException, trace: TracebackType | None) -> None:
    traceback.print_tb(trace)
    typer.echo(sentence(error), err=True)
