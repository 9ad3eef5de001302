"""The options that commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("stillhere.toml")


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not a date; write it like 2014-11-18.") from None


ConfigOption = Annotated[Path, typer.Option("--config", metavar="FILE", help="The settings file.")]
AsOfOption = Annotated[
    date | None,
    typer.Option(
        "--as-of",
        parser=parse_day,
        metavar="DATE",
        help="Use only what was known at the end of this day.",
        show_default="yesterday",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
