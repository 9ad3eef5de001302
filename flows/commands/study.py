from pathlib import Path
from typing import Annotated

import typer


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
