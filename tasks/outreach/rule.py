"""Who may be listed, why now, and in what order.

The figures were chosen on OULAD's presentations before 2014J. Days of silence are teaching days.
"""

from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.base.seeds import draws
from stillhere.tasks.features import titles
from stillhere.tasks.features.definition import counted, percent
from stillhere.tasks.settings.messages import NOT_YET_ENROLLED
from stillhere.tasks.settings.outreach import OutreachSettings

# The trial keeps the students chosen under different rules apart. A new rule needs a new name.
NAME = "in time"

QUIET_DAYS = 7
# A student who was active more recently than this is reached in time.
IN_TIME_DAYS = 14
# From here the registrar takes over. A weekly list then has everyone by their 28th day of silence.
STOPPED_DAYS = 21
# Someone who has just gone quiet may be out of reach next week, and the others will not be.
_HEAD_START = 0.2
_CLEARLY_WORSE = 0.3
# A mark or a missed deadline is news for this long.
NEWS_DAYS = 21
_MARK_FALL, _LOW_MARK = 0.1, 0.5
_NEAR_DAYS, _MAY_MISS = 7, 0.2
# Someone who may not come back at all is ranked as if their risk were at least this.
_NOT_ENROLLED_RISK = 0.6

_SILENT, _MISS = col("silent_days"), col("p_miss_next")
# Where a class or a student works without clicks, silence says nothing and silent_days is null.
CAN_BE_REACHED = _SILENT.is_null() | ((col("frequency") > 0) & (_SILENT < STOPPED_DAYS))
_IS_LATE = col("not_enrolled_for").is_not_null()


def day(dates: pl.Expr) -> pl.Expr:
    return dates.dt.strftime("%-d %b")


BUSY_ELSEWHERE = pl.when(
    col("last_active_course_id") != col("course_id"),
    (col("last_active_anywhere") > col("last_active_date")).fill_null(
        col("last_active_anywhere") >= col("start_date")
    ),
).then(
    pl.format(", but active in {} on {}", "last_active_course_id", day(col("last_active_anywhere")))
)
# Silence in one course is a different call from silence in all.
ELSEWHERE = BUSY_ELSEWHERE.otherwise(
    pl.when(col("other_courses").list.len() > 0)
    .then(pl.lit(", in this or any other course"))
    .otherwise(pl.lit(""))
)

_is_new_mark = col("scored_on") - col("marked_on") <= pl.duration(days=NEWS_DAYS)
_is_old_miss = col("scored_on") - col("missed_on") > pl.duration(days=NEWS_DAYS)
# Work that was missed long ago is a reason to call now only if nothing has come in since.
_since_the_miss = (
    pl.when(_is_old_miss, col("worked_on") > col("missed_on"))
    .then(None)
    .when(_is_old_miss)
    .then(pl.format(", and has handed in nothing since {}", day(col("missed_on"))))
    .otherwise(pl.lit(""))
)
_chance_of_missing = (
    pl.when("ranks_only")
    .then(pl.lit("and may not be handed in"))
    .otherwise(pl.format("with a chance of {} that it is never handed in", percent(_MISS)))
)
# Each sentence is null unless it is true of the student.
SIGNALS = {
    "gone quiet": pl.when(_SILENT >= QUIET_DAYS).then(
        pl.format("No activity since {}{}", day(col("last_active_date")), ELSEWHERE)
    ),
    "missed work": pl.when(col("work_missed") > 0).then(
        pl.format("Missed {} of {} of work", "work_missed", counted(col("work_due"), "piece"))
        + titles.MISSED
        + _since_the_miss
    ),
    "missed sessions": col("absence"),
    "marks fell": pl.when(_is_new_mark, col("earlier_marks") - col("latest_mark") >= _MARK_FALL)
    .then(
        pl.format(
            "Marks fell from an average of {} to {}{}",
            percent(col("earlier_marks")),
            percent(col("latest_mark")),
            titles.named("marked_piece"),
        )
    )
    .when(_is_new_mark, col("latest_mark") < _LOW_MARK)
    .then(
        pl.format("A new mark of {}{}", percent(col("latest_mark")), titles.named("marked_piece"))
    ),
    "deadline near": pl.when(
        (col("next_due_on") - col("as_of")).dt.total_days().is_between(1, _NEAR_DAYS),
        _MISS >= _MAY_MISS,
        col("next_is_certain"),
    ).then(
        pl.format(
            "Work{} is due on {}, {}",
            titles.named("next_piece"),
            day(col("next_due_on")),
            _chance_of_missing,
        )
    ),
    "no response": pl.format("Has not responded to the message of {}", day(col("unanswered_on"))),
    NOT_YET_ENROLLED: pl.format(
        "Has not enrolled for {}, and usually would have by now", "not_enrolled_for"
    ),
}


def in_need(enrolments: pl.DataFrame, settings: OutreachSettings) -> pl.DataFrame:
    """The enrolments that are at risk, can be reached, and give a reason to call now.

    Not having enrolled for next term is reason enough, however the course is going.
    """
    at_risk = enrolments.filter(
        ((col("risk_score") >= settings.min_risk) & CAN_BE_REACHED) | _IS_LATE
    )
    return with_reasons(at_risk).filter(col("signals").list.len() > 0)


def with_reasons(enrolments: pl.DataFrame) -> pl.DataFrame:
    kinds = (pl.when(text.is_not_null()).then(pl.lit(kind)) for kind, text in SIGNALS.items())
    return enrolments.with_columns(
        signals=pl.concat_list(kinds).list.drop_nulls(),
        why_now=pl.concat_list(SIGNALS.values()).list.drop_nulls(),
    )


def ranked(needy: pl.DataFrame, as_of: date, settings: OutreachSettings) -> pl.DataFrame:
    """One row per student who is new or may come back, first call first.

    `needy` has the columns of sql/outreach/approaches.sql, which are null for someone new.
    """
    has_rested = col("approached_on") <= pl.lit(as_of) - pl.duration(days=settings.cooldown_days)
    came_back = (
        pl.when("no_answer")
        .then(pl.lit("no answer"))
        .when(has_rested, col("risk_score") - col("risk_then") >= _CLEARLY_WORSE)
        .then(pl.lit("worse"))
        .when(has_rested, _IS_LATE, ~col("late_then"), col("risk_then").is_not_null())
        .then(pl.lit(NOT_YET_ENROLLED))
        .when(has_rested, "not_contacted", col("risk_then").is_not_null())
        .then(pl.lit("not contacted"))
    )
    # With no risk_then, the last approach was before this course and so about something else.
    is_new = has_rested.fill_null(True) & col("risk_then").is_null()
    # A message has been tried, and only a person is left.
    is_unanswered = col("unanswered_on").is_not_null()
    boost = is_unanswered * _HEAD_START + (
        pl.when(_SILENT >= IN_TIME_DAYS, came_back.ne_missing("no answer"), ~is_unanswered)
        .then(-1)
        .when(_SILENT >= QUIET_DAYS)
        .then(_HEAD_START)
        .otherwise(0)
    )
    usual = col("risk_score") + boost
    # The riskiest course still goes first, among such students and among one's own courses.
    least = pl.when(_IS_LATE).then(_NOT_ENROLLED_RISK + col("risk_score") / 100)
    wanted = needy.with_columns(came_back=came_back, priority=pl.max_horizontal(usual, least))
    return one_each(wanted.filter(is_new | col("came_back").is_not_null()), as_of)


def one_each(enrolments: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Each student's enrolment with the highest `priority`, highest first. A draw settles ties."""
    luck = pl.Series(draws(enrolments["student_id"], "outreach", as_of), dtype=pl.Int64)
    ordered = enrolments.sort(-col("priority"), luck, "student_id", "course_id")
    return ordered.unique("student_id", keep="first", maintain_order=True)
