"""Past weeks whose next deadlines have since passed, in running courses and in finished ones."""

from datetime import date, timedelta

import polars as pl
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.warehouse.digests import SNAPSHOT

# Work that is this late counts as never handed in.
GRACE = timedelta(days=14)
# This many of the newest enrolments, of running courses and again of finished ones, settle the
# weights. Each costs its features at several dates.
_MOST_STUDENTS = 10_000
# A piece that fewer of the class ever hand in was optional, or was done where it cannot be seen.
_LEAST_UPTAKE = 1 / 3
_PIECE = ["course_id", "next_assessment_id"]


def weeks_to_learn_from(ctx: Context, known_on: date) -> pl.DataFrame:
    courses = ctx.db.query("deadlines/courses", as_of=known_on, students=_MOST_STUDENTS)
    weeks = snapshots.spread_over_term(ctx.db, courses["course_id"])
    return weeks.filter(col("as_of") < known_on - GRACE)


def outcomes(
    ctx: Context, classes: pl.DataFrame, weeks: pl.DataFrame, known_on: date
) -> pl.DataFrame:
    """Each `row` of whole classes that is in these weeks and whose next piece is settled.

    It says whether they `missed` it. The weeks in which one piece was next share one `weight`.
    """
    courses = weeks.select("course_id").unique()
    done = ctx.db.query("deadlines/handed_in", wanted=courses, as_of=known_on)
    unseen = ctx.db.query("deadlines/unseen", wanted=courses, as_of=known_on)
    handers = done.group_by(_PIECE).agg(handers=pl.len()).join(unseen, _PIECE, how="anti")
    is_settled = (col("next_due_on") <= known_on - GRACE) & (
        col("handers") >= _LEAST_UPTAKE * pl.len().over(SNAPSHOT)
    )
    return (
        classes.lazy()
        .with_row_index("row")
        .join(weeks.lazy(), SNAPSHOT, how="semi")
        .join(handers.lazy(), _PIECE, how="left")
        .join(done.lazy(), [*_PIECE, "student_id"], how="left")
        .with_columns(weight=1 / pl.len().over(*_PIECE, "student_id"))
        .filter(is_settled)
        .select("row", "weight", missed=col("is_done").is_null())
        .sort("row")
        .collect()
    )
