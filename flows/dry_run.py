"""What a backfill would do and why, found on a copy of the warehouse so that nothing changes."""

from datetime import date

import polars as pl
from polars import col

from stillhere.flows.check import on_a_copy
from stillhere.flows.console import console, print_table
from stillhere.flows.dates import today
from stillhere.flows.ingest import ingest
from stillhere.flows.session import Steps, storage_faults
from stillhere.flows.summary import problem_lines
from stillhere.tasks.operations.runs import plan
from stillhere.tasks.settings import Settings


def plan_backfill(
    settings: Settings, dates: list[date], courses: list[str] | None, force: bool
) -> pl.DataFrame:
    """The sources are read first, since what is new in them is one reason to score again."""
    with storage_faults(settings), on_a_copy(settings) as (ctx, scratch):
        ctx.today = today(settings)
        ingest(Steps(ctx), dates[-1], ctx.today, scratch)
        for line in problem_lines([found for found in ctx.findings if found.status == "warning"]):
            console.print(line)
        return plan.of_backfill(ctx, dates, courses, force)


def print_plan(planned: pl.DataFrame) -> None:
    groups = planned.group_by("action", "why").agg(
        col("as_of").n_unique().alias("dates"),
        first=col("as_of").min(),
        last=col("as_of").max(),
        courses=col("course_id").n_unique(),
    )
    columns = ["action", "dates", "first", "last", "courses", "why"]
    if planned.is_empty():
        console.print("No course is running on these dates.")
    else:
        rows = groups.sort("first", "action", "why").select(columns).rows()
        print_table(["It would", "Dates", "From", "To", "Courses", "Why"], rows)
    if issued := planned.filter("is_issued", action=plan.SCORE)["as_of"].n_unique():
        console.print(
            f"Nights issued the scores of {issued:,} of these dates. Any of their rows that change "
            "would be kept in replaced_rows."
        )
    console.print(
        "It would also score who will return on every date, and replay the list of each week that "
        "has no issued one. Nothing was changed."
    )
