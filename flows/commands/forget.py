from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, YesOption


def forget(
    student_id: Annotated[str, typer.Argument(help="The student's id, as it is published.")],
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Erase one student and keep them out of later runs. It first shows what it will delete."""
    from stillhere.flows.forget import forget_student

    forget_student(config, student_id, yes=yes)
