from datetime import date
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption, parse_day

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
