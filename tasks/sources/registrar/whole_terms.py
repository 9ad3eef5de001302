"""An extract with one row per student and term, which names no courses.

Each term is stored as one course, so that its rows are dated, retracted and erased like any others.
"""

from collections.abc import Collection

import polars as pl
from polars import col

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.registrar import courses
from stillhere.tasks.sources.registrar.codes import number

# As in is_whole_term() in sql/warehouse/session.sql.
MODULE = "WHOLE-TERM"
# A few students have two rows in a term, as after a change of programme.
_MOST_REPEATS = 0.1


def are_in(found: Collection[str], absent: Collection[str]) -> bool:
    """Whether a file with no course's column says that it needs none, or its settings do."""
    return "course_id" in absent or ("term" in found and "credits_earned" in found)


def identify(rows: pl.DataFrame, file: str, source: str) -> pl.DataFrame:
    """As `courses.identify`. Rows of courses, read so, would lose all but one course a term."""
    keys = rows.select("student_id", "term", "extract_date").drop_nulls(["student_id", "term"])
    if (repeats := len(keys) - keys.n_unique()) > max(1, _MOST_REPEATS * len(keys)):
        raise DataError(
            f"{file} names no course, so each row should be a student's whole term, yet "
            f"{repeats:,} of its {len(keys):,} rows repeat a student and term. Add them up, or set "
            f'columns = {{ course_id = "its header" }} under [sources.{source}].'
        )
    code = pl.when(col("term").is_not_null()).then(pl.lit(MODULE))
    named = courses.identify(rows.with_columns(course_id=code), {"course_id", "term"}, None)
    return named.with_columns(module=pl.lit(MODULE))


def with_results(rows: pl.DataFrame) -> pl.DataFrame:
    """Give a whole term a result once it has been marked: a pass if half its credits were earned.

    Until then a registrar shows zeros, so a zero counts only when most of the term has more.
    """
    is_whole = col("module").eq_missing(MODULE)
    if not rows.select(is_whole.any()).item():
        return rows
    earned = col("credits_earned")
    figure = earned if rows["credits_earned"].count() else number(col("gpa"))
    has_more = (figure > 0).fill_null(value=False)
    is_marked = has_more | (
        figure.is_not_null() & (has_more.mean() >= 0.5).over("course_id", "extract_date")
    )
    passed = pl.coalesce(2 * earned >= col("course_credits"), has_more)
    word = pl.when(passed).then(pl.lit("pass")).otherwise(pl.lit("fail"))
    return rows.with_columns(
        result=pl.coalesce("result", pl.when(is_marked).then(word)),
        gpa=pl.when(is_marked).then("gpa"),
    )
