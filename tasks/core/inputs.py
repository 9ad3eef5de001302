"""Choosing the courses whose rows are built again."""

from collections.abc import Collection, Iterable

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.warehouse.results import Result

COURSES_AT_ONCE = 1000


def changed(ctx: Context, result: Result, *digests: pl.DataFrame) -> set[str]:
    """The courses that have come, gone or changed, by the digests from sql/core/inputs."""
    texts = pl.concat(digests).with_columns(pl.col("inputs").cast(pl.String))
    parts = texts.group_by("course_id").agg(pl.col("inputs").str.join("/"))
    return set(ctx.ledger(result).renew(parts)["course_id"])


def a_few_at_a_time(course_ids: set[str]) -> list[set[str]]:
    """A whole build of years of courses at once would take gigabytes."""
    ordered = sorted(course_ids)
    return [set(ordered[n : n + COURSES_AT_ONCE]) for n in range(0, len(ordered), COURSES_AT_ONCE)]


def as_frame(course_ids: Iterable[str]) -> pl.DataFrame:
    return pl.DataFrame({"course_id": sorted(course_ids)}, {"course_id": pl.String})


def among(rows: pl.DataFrame, course_ids: Collection[str]) -> pl.DataFrame:
    return rows.filter(pl.col("course_id").is_in(list(course_ids)))
