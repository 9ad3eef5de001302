"""Publishing who is in each caseload, which decides whose folder of the report shows them."""

from dataclasses import replace
from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.outreach import caseloads


def record(ctx: Context, as_of: date) -> None:
    """Bring outreach_caseloads up to a date. A faulty file must not cost everyone their scores."""
    # A row for a course takes in nobody once that course has ended.
    enrolments = ctx.db.query("outreach/caseload_candidates", as_of=as_of).with_columns(
        held_by="course_id", course_id=pl.when("is_running").then("course_id")
    )
    try:
        # Skipped rows are reported once, when the week's list is made.
        assigned = caseloads.assign(replace(ctx, findings=[]), as_of, enrolments)
    except DataError as error:
        message = f"{error} Until then, the caseloads stay as they were."
        ctx.report(Finding("caseload", "warning", message, as_of=as_of))
        return
    typed = col("caseload").str.strip_prefix("course ")
    course = pl.when(typed == col("held_by").str.to_lowercase()).then("held_by").otherwise(typed)
    members = assigned.filter(col("caseload") != "").select(
        "student_id", course_id="held_by", caseload=pl.coalesce("adviser", course)
    )
    ctx.db.execute("outreach/store_caseloads", members=members, as_of=as_of)
