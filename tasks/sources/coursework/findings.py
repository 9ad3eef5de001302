"""What an operator should know of a table of coursework that was read."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.sources.coursework import cells

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake
    from stillhere.tasks.sources.coursework.layout import Table

_EXPLAINED = 20


def latest(files: Iterable[str]) -> list[str]:
    """The files that `check` explains: of those whose names differ only in figures, the last."""
    return sorted({re.sub(r"\d{4}[\d_.T-]*", "", name): name for name in sorted(files)}.values())[
        -_EXPLAINED:
    ]


def explain(intake: "Intake", name: str, table: "Table") -> None:
    if export := table.reading.export:
        intake.explain(f"{name} is {export.title}.")
    if table.taken or table.left:
        intake.explain(f"Pieces in {name}: {'; '.join(table.taken) or 'none'}.")
        intake.explain(f"Columns left in {name}: {'; '.join(table.left) or 'none'}.")


def report_letters(intake: "Intake", name: str, table: "Table") -> None:
    if table.in_letters:
        message = (
            f"In {name}, these columns have letter grades or words, which count as no mark: "
            f"{', '.join(map(str, table.in_letters))}. Export them as points, or skip those pieces."
        )
        intake.report(Finding("marks_in_letters", "warning", message, rows=len(table.in_letters)))


def report(intake: "Intake", name: str, rows: pl.DataFrame, advice: str) -> None:
    """`advice` says how to export a known gradebook."""
    marked = rows.drop_nulls("score")
    undated = pl.all_horizontal(pl.col("due_at", "submitted_at", "marked_at").is_null())
    oddities = {
        "marks_in_words": (rows.filter("is_word"), "are not numbers, so they count as no mark"),
        "unmarked_zeros": (
            rows.filter("is_placeholder"),
            "are a whole class's zeros on work that seems unmarked, so they count as no mark",
        ),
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
    summary += f" {advice}" * bool(advice and marked.is_empty())
    intake.report(
        Finding("coursework", "info" if rows.height else "warning", summary, rows=rows.height)
    )
    for check, (found, fault) in oddities.items():
        if found.height:
            message = (
                f"In {name}, {found.height:,} marks (first at row {found['row'].min()!s}) {fault}."
            )
            message += f" {advice}" * bool(advice and check == "marks_without_scale")
            status: Status = "info" if check == "unmarked_zeros" else "warning"
            intake.report(Finding(check, status, message, rows=found.height))
