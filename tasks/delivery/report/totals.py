"""What a set of enrolments adds up to: in all, or for each course, caseload or faculty."""

import polars as pl
from polars import col

_SCORED = col("standing").is_null()


def _people(trait: str) -> pl.Expr:
    return col("student_id").filter(trait).n_unique()


def _sum(probability: str) -> pl.Expr:
    return pl.when(col(probability).count() > 0).then(col(probability).sum().round(6))


_TOTALS = {
    "students": _people("enrolled"),
    "enrolments": col("enrolled").sum(),
    "course_count": col("course_id").filter("enrolled").n_unique(),
    "scored": _SCORED.sum(),
    "with_result": (col("status") == "has_result").sum(),
    "withdrawn": col("withdrawn").sum(),
    "refunded": (col("withdrawn") & (col("state") != "withdrawn")).sum(),
    "quiet": _people("quiet"),
    "missed": _people("missed"),
    "listed": _people("listed"),
    # How many of the scored each figure is known for.
    "with_chance": col("p_fail").count(),
    "with_forecast": col("p_withdraw_28d").count(),
    "with_work": col("work_known").sum(),
    "failing": _sum("p_fail"),
    "fail_share": col("p_fail").mean().round(6),
    "withdrawing": _sum("p_withdraw_28d"),
    "level_assumed": col("level_assumed").any(),
    "ranks_only": col("ranks_only").any(),
    "has_change": col("p_fail_before").count() > 0,
}


def in_all(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(**_TOTALS)


def by(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
    return rows.group_by(keys).agg(**_TOTALS).sort(keys)


def of_courses(courses: pl.DataFrame, totals: pl.DataFrame) -> pl.DataFrame:
    """The running courses with their totals, riskiest first. One with no students has zeros."""
    counts = [name for name, kind in totals.schema.items() if kind.is_integer()]
    return (
        courses.join(totals, "course_id", how="left")
        .with_columns(col(counts).fill_null(0))
        .sort("fail_share", "course_id", descending=[True, False], nulls_last=True)
    )
