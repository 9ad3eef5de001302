"""The commands that score dates, and look after those runs."""

import json
from datetime import date
from enum import StrEnum
from typing import Annotated

import typer

from stillhere.flows.commands.options import (
    DEFAULT_CONFIG,
    AsOfOption,
    ConfigOption,
    JsonOption,
    parse_day,
)
from stillhere.flows.prefect_server import launch
from stillhere.tasks.base.errors import StillhereError


def run(as_of: AsOfOption = None, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Ingest, validate, score every running course, and publish."""
    launch.prepare()
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import as_of_or_yesterday

    # A mistake in the settings is told at once, before Prefect takes its time to start.
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    launch.launch(settings.prefect_dir)

    from stillhere.flows.nightly import nightly
    from stillhere.flows.summary import summarise

    summarise(settings, lambda: nightly(config.absolute(), as_of))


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
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be done and why, and change nothing.")
    ] = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Score past dates as a run for each would. It resumes where it stopped."""
    if not dry_run:
        launch.prepare()
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import backfill_dates

    settings = load_settings(config)
    dates = backfill_dates(settings, first, last, every)
    if dry_run:
        from stillhere.flows.dry_run import plan_backfill, print_plan

        print_plan(plan_backfill(settings, dates, courses, force))
        return
    launch.launch(settings.prefect_dir)

    from stillhere.flows.backfill import backfill
    from stillhere.flows.summary import summarise

    summarise(settings, lambda: backfill(config.absolute(), first, last, every, courses, force))


def serve(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Run the nightly flow on its schedule under Prefect, until stopped."""
    from stillhere.flows.serve import serve_flows

    serve_flows(config.absolute())


def status(as_json: JsonOption = False, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Show the last runs, freshness and open problems. Exits 1 if someone should look."""
    from stillhere.flows.config import load_settings
    from stillhere.flows.status import gather, show

    found = gather(load_settings(config))
    if as_json:
        typer.echo(json.dumps(found, indent=2, default=str))
    else:
        show(found)
    if not found["ok"]:
        raise StillhereError(" ".join(found["faults"]))


class Check(StrEnum):
    freshness = "freshness"
    bad_rows = "bad_rows"
    students_vanished = "students_vanished"
    rows_vanished = "rows_vanished"
    nobody_scored = "nobody_scored"
    settings_changed = "settings_changed"
    few_passed = "few_passed"
    results_reversed = "results_reversed"
    nobody_failed = "nobody_failed"
    grades_without_meaning = "grades_without_meaning"
    unusual_grade = "unusual_grade"
    late_drops = "late_drops"
    withdrawal_dates = "withdrawal_dates"
    everyone_left = "everyone_left"
    late_enrolments = "late_enrolments"
    premature_results = "premature_results"
    source_unmatched = "source_unmatched"
    setting_unmatched = "setting_unmatched"
    messages = "messages"


def accept(
    check: Annotated[
        Check, typer.Argument(metavar="CHECK", help="The check, as the failed run named it.")
    ],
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
