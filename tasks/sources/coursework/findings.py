"""What an operator should know of a table of coursework that was read."""

from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.coursework import cells

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


def report(intake: "Intake", name: str, rows: pl.DataFrame) -> None:
    marked = rows.drop_nulls("score")
    undated = pl.all_horizontal(pl.col("due_at", "submitted_at", "marked_at").is_null())
    oddities = {
        "marks_in_words": (rows.filter("is_word"), "are not numbers, so they count as no mark"),
        "marks_without_scale": (
            marked.remove("has_scale"),
            f"have no full marks, so they are taken as out of {cells.ASSUMED_OUT_OF} and never "
            "quoted to advisers; set out_of for the source or its pieces",
        ),
        "undated_marks": (
            marked.filter(undated),
            "have no date, so they count only from the export's date; to use them earlier, give "
            "each of the source's pieces its due date",
        ),
    }
    summary = f"{name} has {marked.height:,} marks for {rows['assessment_id'].n_unique():,} pieces."
    intake.report(
        Finding("coursework", "info" if rows.height else "warning", summary, rows=rows.height)
    )
    for check, (found, fault) in oddities.items():
        if found.height:
            message = (
                f"In {name}, {found.height:,} marks (first at row {found['row'].min()!s}) {fault}."
            )
            intake.report(Finding(check, "warning", message, rows=found.height))
