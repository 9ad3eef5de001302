"""What there is to tell a student about each of their courses, and what comes first.

The figures were chosen on OULAD's presentations before 2014J. Days of silence are teaching days.
"""

from collections.abc import Mapping
from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.outreach.rule import IN_TIME_DAYS, QUIET_DAYS, STOPPED_DAYS
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.messages import (
    DEADLINE,
    KINDS,
    MISSED,
    NEVER_BEGAN,
    NOT_YET_ENROLLED,
    QUIET,
)

ENROLMENT = ["course_id", "student_id"]
NEAR_DAYS = 7
# Missed work is news for this long.
LATE_DAYS = 7
# The chance of failing adds what a deadline's own model misses. A fifth were over the line.
_WEIGHT_OF_FAILING, _WORTH_A_REMINDER = 0.2, 0.32
# A message is read the day after, when work that is due on that day may have closed.
_NOTICE_DAYS = 2
# Before the registrar's list has them, and while they could still catch up.
_NO_SHOW_DAYS, _TOO_LATE_DAYS = 7, 28
# Someone who comes every other week is not told each time.
_QUIET_AGAIN_DAYS = 28

_SILENT = col("silent_days")


def items(
    enrolments: pl.DataFrame, told: pl.DataFrame, as_of: date, settings: Settings
) -> pl.DataFrame:
    """At most one new thing for each enrolment and for next term, with its `place` in a message.

    `enrolments` have their circumstances, and the columns of sql/messages/pieces.sql.
    """
    has_notice = _days_from(pl.lit(as_of), "next_on") >= _NOTICE_DAYS
    coming = {
        "assessment_id": pl.when(has_notice).then("next_piece"),
        "due_on": pl.when(has_notice).then("next_on"),
    }
    no_day = pl.lit(None, pl.Date)
    pieces: dict[str, Mapping[str, pl.Expr]] = {
        MISSED: {"assessment_id": col("open_piece"), "due_on": col("open_on")},
        NOT_YET_ENROLLED: {"assessment_id": pl.lit(None, pl.String), "due_on": no_day},
    }
    kind, is_of_term = col("kind"), col("kind") == NOT_YET_ENROLLED
    found = pl.concat(
        enrolments.filter(is_true).select(
            *ENROLMENT,
            *("last_active_date", "risk_score", "p_miss_next", "not_enrolled_for"),
            kind=pl.lit(name),
            **pieces.get(name, coming),
        )
        for name, is_true in _occasions(as_of, settings.outreach.min_risk).items()
    ).filter(kind.is_in(settings.messages.kinds))
    found = found.with_columns(next_term=pl.when(is_of_term).then("not_enrolled_for"))
    # Each piece is named once for each reason, each spell of silence once, and each term once.
    is_old = (
        pl.when(kind.is_in([DEADLINE, MISSED]))
        .then(col("assessment_id") == col("assessment_id_right"))
        .otherwise(
            (col("told_on") > col("last_active_date")).fill_null(True)
            | (_days_from(col("told_on"), as_of) < _QUIET_AGAIN_DAYS)
        )
    )
    key, order = [*ENROLMENT, "kind"], kind.cast(pl.Enum(KINDS))
    return (
        found.join(found.join(told, key).filter(is_old), key, how="anti")
        .join(told, ["student_id", "next_term"], how="anti")
        .sort("student_id", order, "due_on", -col("risk_score"), "course_id", nulls_last=True)
        .filter(pl.struct("student_id", pl.when(~is_of_term).then("course_id")).is_first_distinct())
        .with_columns(as_of=as_of, place=pl.int_range(1, pl.len() + 1).over("student_id"))
    )


def may_miss() -> pl.Expr:
    """Whether a student is likely enough to miss their next piece of work to be reminded of it."""

    def odds(chance: pl.Expr) -> pl.Expr:
        return 1 / (1 / chance.clip(1e-4, 1 - 1e-4) - 1)

    missing, failing = odds(col("p_miss_next")), odds(pl.coalesce("p_fail", "p_miss_next"))
    blend = missing ** (1 - _WEIGHT_OF_FAILING) * failing**_WEIGHT_OF_FAILING
    return blend >= odds(pl.lit(_WORTH_A_REMINDER))


def _occasions(as_of: date, min_risk: float) -> dict[str, pl.Expr]:
    has_begun = (col("frequency") > 0) | col("worked_on").is_not_null()
    # Silence is null where it says nothing, as for someone who works on paper.
    is_there = has_begun & (_SILENT < STOPPED_DAYS).fill_null(True)
    has_just_worked = (_days_from(col("worked_on"), as_of) < QUIET_DAYS).fill_null(False)
    # Many who do well stay away for a week, and for good once their work is in.
    patience = (
        pl.when(col("risk_score") >= min_risk)
        .then(QUIET_DAYS)
        .when(col("next_on").is_not_null() | col("work_due").is_null())
        .then(IN_TIME_DAYS)
    )
    return {
        DEADLINE: is_there
        & (col("next_on") == col("next_due_on"))
        & _days_from(pl.lit(as_of), "next_on").is_between(_NOTICE_DAYS, NEAR_DAYS)
        & may_miss(),
        MISSED: is_there & col("open_piece").is_not_null() & (col("work_missed") > 0),
        NEVER_BEGAN: ~has_begun & _SILENT.is_between(_NO_SHOW_DAYS, _TOO_LATE_DAYS),
        QUIET: is_there & (col("frequency") > 0) & (patience <= _SILENT) & ~has_just_worked,
        NOT_YET_ENROLLED: is_there & col("not_enrolled_for").is_not_null(),
    }


def _days_from(first: pl.Expr, last: str | date) -> pl.Expr:
    return ((col(last) if isinstance(last, str) else pl.lit(last)) - first).dt.total_days()
