"""The commands that copy, show, restore and delete what is stored."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, YesOption, parse_day

StudentArgument = Annotated[str, typer.Argument(help="The student's id, as it is published.")]


def backup(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Copy the warehouse and the recorded calls to backups/, check the copy, and print its path."""
    from stillhere.flows.backup import back_up

    typer.echo(back_up(config))


def restore(
    backup: Annotated[Path, typer.Argument(help="A backup's path, or its name in backups/.")],
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Put a backup in the warehouse's place, and publish it. Forgotten students stay forgotten."""
    from stillhere.flows.backup import restore_backup

    restore_backup(config, backup, yes=yes)


def retract(
    source: Annotated[str, typer.Argument(help="The source's name in the settings.")],
    day: Annotated[
        date | None,
        typer.Argument(
            parser=parse_day,
            metavar="DATE",
            help="The date of a registrar's extract or of a contact; for another source, that of "
            "the run that read it.",
        ),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="In place of DATE: delete all that was read from the source."),
    ] = False,
    events: Annotated[
        bool, typer.Option("--events", help="Delete the events that came with it too.")
    ] = False,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Take back only this student's contacts.")
    ] = None,
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Withdraw a wrong extract, export or contact. The next run redoes an export's dates."""
    from stillhere.flows.retract import retract_rows

    if everything == (day is not None):
        raise typer.BadParameter("give either DATE or --all.")
    retract_rows(config, source, day, events=events, yes=yes, student_id=student)


def explain(
    student_id: StudentArgument,
    as_of: Annotated[
        date | None,
        typer.Option(
            "--as-of",
            parser=parse_day,
            metavar="DATE",
            help="The date of the scores.",
            show_default="their last",
        ),
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Say in plain words what was issued about one student, why, and what has changed since."""
    from stillhere.flows.requests import explain_student

    typer.echo(explain_student(config, student_id, as_of))


def export(student_id: StudentArgument, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Write all that is held about one student, as a page and as JSON, and print where."""
    from stillhere.flows.requests import export_student

    page = export_student(config, student_id)
    typer.echo(f"{page}\n{page.with_name('data.json')}")


def forget(
    student_id: StudentArgument,
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Erase one student and keep them out of later runs. It first shows what it will delete."""
    from stillhere.flows.forget import forget_student

    forget_student(config, student_id, yes=yes)


def prune(
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Delete the students' rows of courses past retention. It first shows what it will delete."""
    from stillhere.flows.prune import prune_courses

    prune_courses(config, yes=yes)
