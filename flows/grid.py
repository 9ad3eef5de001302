"""The (T, X) search on request, for one finished course or for all."""

from datetime import date
from pathlib import Path

import polars as pl

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table
from stillhere.flows.dates import as_of_or_yesterday, today
from stillhere.flows.ingest import ingest
from stillhere.flows.session import open_run
from stillhere.tasks.models.engagement.grid import MEASURES
from stillhere.tasks.scoring import grid
from stillhere.tasks.scoring.grid.course import Examination, examine
from stillhere.tasks.settings.engagement import GridSettings

_LEGEND = (
    "Recall, precision and share flagged are for P(alive) under 0.5; the top measures are for the "
    "lowest {:.0%} of each class."
)


def search(config: Path, course_id: str | None, as_of: date | None) -> None:
    """Ingest, search, publish, and show what was found."""
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    found: Examination | pl.DataFrame
    with open_run(settings, "grid", as_of) as run:
        ctx = run.ctx
        ingest(run, as_of, today(settings))
        with ctx.db.transaction():
            if course_id is None:
                run.step("grid", grid.update, ctx, as_of)
                found = ctx.db.query("grid/published_choices")
            else:
                found = run.step("grid", examine, ctx, course_id, as_of)
        run.publish()
    if isinstance(found, Examination):
        _show_course(found, settings.grid)
    elif found.is_empty():
        console.print(f"No course had finished with results by {as_of}, so none was searched.")
        return
    else:
        _show_choices(found)
    console.print(_LEGEND.format(settings.grid.share))
    console.print(f"Every cell is in grid_results, under {settings.published_dir}.")


def _show_choices(choices: pl.DataFrame) -> None:
    shown = choices.select(
        pl.col("module").fill_null("All courses"),
        *("courses", "recommended_week", "recipe", "threshold", *MEASURES),
    )
    _show(shown, f"Chosen by the {choices['rule'][0]} rule")


def _show_course(found: Examination, settings: GridSettings) -> None:
    rule = settings.rule
    merit = "recall" if rule == "paper" else "early_recall"
    ranked = found.cells.sort(
        "week", -pl.col(merit), -pl.col("auroc"), "recipe", "threshold"
    ).unique("week", keep="first", maintain_order=True)
    title = f"{ranked['course_id'][0]}: each week's best of {len(found.cells):,} cells"
    _show(ranked.select("week", "recipe", "threshold", *MEASURES), title)
    for name, choice in found.choices.items():
        measures = choice.measures
        recall, flagged = measures["top_recall"], settings.share
        if name == "paper":
            recall, flagged = measures["recall"], measures["share_flagged"]
        console.print(
            f"The {name} rule{' (in force)' if name == rule else ''} chooses week {choice.week}, "
            f"{choice.recipe} with X = {choice.threshold}: AUROC {measures['auroc']:.2f}, and "
            f"recall {recall:.2f} with {flagged:.0%} flagged."
        )
    posterior = found.posterior
    parameters = found.quantities.filter(pl.col("example").is_null())
    _show(
        parameters.select("quantity", "mode", "low", "high"),
        "\nNested sampling at the cell in force",
    )
    console.print(
        f"Log-evidence {posterior.log_evidence:.2f} ± {posterior.log_evidence_error:.2f}"
        f"{'' if posterior.converged else ', from a run that did not converge'}. The posteriors of "
        f"{found.students:,} students are in student_posteriors."
    )


def _show(rows: pl.DataFrame, title: str) -> None:
    print_table([name.replace("_", " ") for name in rows.columns], rows.iter_rows(), title)
    console.print()
