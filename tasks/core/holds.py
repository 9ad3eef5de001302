"""Holding a course while the data cannot tell who or what it is."""

from datetime import date
from typing import NamedTuple

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context

SCHEMA = {"course_id": pl.String, "check_name": pl.String, "since": pl.Date, "message": pl.String}


class Hold(NamedTuple):
    course_id: str
    check_name: str
    since: date
    message: str


def in_doubt(ctx: Context, as_of: date, course_ids: list[str]) -> set[str]:
    """Which of these running courses must wait for a setting as of a date."""
    holds = ctx.db.connection.table("holds").pl()
    holds = holds.filter(pl.col("since") <= as_of, pl.col("course_id").is_in(course_ids))
    for course_id, check, message in sorted(holds.drop("since").rows()):
        ctx.report(Finding(check, "held", message, course_id=course_id, as_of=as_of))
    return set(holds["course_id"])
