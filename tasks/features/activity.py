"""Features of a student's activity, from sql/features/student_activity.sql and the cohort.

Courses differ tenfold in how many clicks they ask for, so most are a standing within the class.
"""

import polars as pl
from polars import col

from stillhere.tasks.features.definition import (
    Feature,
    Topic,
    class_median,
    class_share,
    counted,
    percent,
    standing,
    whole,
)

# Nobody is judged on the days before they enrolled. One who came before then is judged from then.
DAYS_ENROLLED = pl.max_horizontal(col("duration") - col("first_day"), col("frequency"))
_SILENT_DAYS = pl.min_horizontal(col("days_since_active"), DAYS_ENROLLED)
_ENROLLED_LATE = col("duration") > DAYS_ENROLLED
_WHOLE_COURSE = 10_000
DAY = pl.when("has_paused").then(pl.lit("teaching day")).otherwise(pl.lit("day"))


def _window(days: int) -> pl.Expr:
    return col("duration").clip(upper_bound=days)


def _share_enrolled(days: int) -> pl.Expr:
    """The share of the last so many teaching days for which the student has been enrolled."""
    return (DAYS_ENROLLED / _window(days)).fill_nan(1).clip(1e-6, 1)


def _standing(column: str, days: int = _WHOLE_COURSE) -> pl.Expr:
    """The standing of a total over some days, taking those before enrolment to be average."""
    share = _share_enrolled(days)
    return share * standing(col(column) / share) + (1 - share) / 2


def _rate(column: str, days: int = _WHOLE_COURSE) -> pl.Expr:
    """A total per day, taking the days before enrolment to be like the class's."""
    per_day = col(column) / _window(days).clip(1)
    return per_day + (1 - _share_enrolled(days)) * class_median(per_day)


def _against_class(column: str, noun: str, days: int = _WHOLE_COURSE) -> pl.Expr:
    """Say a total that is well below what the class does in as many days as the student has had."""
    share = _share_enrolled(days)
    usual = (share * class_median(col(column))).round()
    period = (
        pl.when(share < 1)
        .then(pl.lit("since enrolling; the class median for that long"))
        .when(col("duration") <= days)
        .then(pl.lit("so far; the class median"))
        .otherwise(pl.format("in the last {}; the class median", counted(pl.lit(days), DAY)))
    )
    had_time = _window(7) <= DAYS_ENROLLED
    return pl.when(had_time & (col(column) < 0.75 * usual)).then(
        pl.format("{} {} is {}", counted(col(column), noun), period, whole(usual))
    )


RECENT_EFFORT = _standing("effort_fast", 14)
_NEVER_CAME = col("frequency") == 0
_CAME = class_share(~_NEVER_CAME)
_USUAL_SILENCE = class_median(_SILENT_DAYS)

RECENT_ACTIVITY = Topic(
    "Recent activity",
    (
        Feature("p_alive", "Chance of still taking part", col("p_alive"), -1),
        Feature("p_engaged", "Probability of engagement", standing(col("p_engaged")), -1),
        Feature(
            "recency",
            "How late in the course they were last active",
            1 - _SILENT_DAYS / col("duration").clip(1),
            -1,
        ),
        Feature("silence", "Days since last active, against the class", standing(_SILENT_DAYS), 1),
        Feature(
            "active_days_7d", "Active days in the last week", _standing("active_days_7d", 7), -1
        ),
        Feature(
            "active_days_14d",
            "Active days in the last two weeks",
            _standing("active_days_14d", 14),
            -1,
        ),
        Feature(
            "active_days_28d",
            "Active days in the last four weeks",
            _standing("active_days_28d", 28),
            -1,
        ),
        Feature(
            "active_share_14d",
            "Share of the last two weeks active",
            _rate("active_days_14d", 14),
            -1,
        ),
        Feature("clicks_7d", "Clicks in the last week", _standing("clicks_7d", 7), -1),
        Feature("clicks_28d", "Clicks in the last four weeks", _standing("clicks_28d", 28), -1),
        Feature(
            "days_fast", "Active days, the last few counting most", _standing("days_fast", 14), -1
        ),
        Feature(
            "effort_fast",
            "Length of visits, the last few counting most",
            RECENT_EFFORT,
            -1,
        ),
    ),
    pl.when(_NEVER_CAME & (_SILENT_DAYS >= 3) & (_CAME >= 0.5))
    .then(
        pl.format(
            "No activity since {}; {} of the class has been active",
            pl.when(_ENROLLED_LATE).then(pl.lit("enrolling")).otherwise(pl.lit("the course began")),
            percent(_CAME),
        )
    )
    .when(_SILENT_DAYS >= 1.5 * _USUAL_SILENCE + 4)
    .then(
        pl.format(
            "No activity for {}; the class median is {}",
            counted(_SILENT_DAYS, DAY),
            whole(_USUAL_SILENCE),
        )
    )
    .otherwise(
        pl.coalesce(
            _against_class("active_days_14d", "active day", 14),
            _against_class("clicks_28d", "click", 28),
        )
    ),
)

OVERALL_ACTIVITY = Topic(
    "Activity since the start",
    (
        Feature("frequency", "Active days", _standing("frequency"), -1),
        Feature("active_share", "Share of days active", _rate("frequency"), 0),
        Feature("clicks", "Clicks", _standing("clicks"), 0),
        Feature("active_weeks", "Weeks with any activity", _standing("active_weeks"), -1),
        Feature(
            "days_slow", "Active days, recent weeks counting most", _standing("days_slow", 56), -1
        ),
        Feature(
            "effort_slow",
            "Length of visits, recent weeks counting most",
            _standing("effort_slow", 56),
            -1,
        ),
        Feature(
            "last_minute_share",
            "Share of activity that comes just before a deadline",
            standing(col("last_minute_days_slow") / col("days_slow").replace(0, None)),
            1,
        ),
        Feature(
            "days_before_start",
            "Active days before the course began",
            standing(pl.when(col("days_enrolled_early") > 0).then("days_before_start")),
            -1,
        ),
    ),
    # Of a student who never came, the reason for recent activity has said it all.
    pl.when(~_NEVER_CAME & (DAYS_ENROLLED > 14)).then(_against_class("frequency", "active day")),
)

MATERIAL = Topic(
    "Use of teaching material",
    (
        Feature(
            "content_days_slow",
            "Days spent on teaching material",
            _standing("content_days_slow", 56),
            -1,
        ),
        Feature("content_clicks", "Clicks on teaching material", _standing("content_clicks"), 0),
        Feature("home_clicks", "Clicks on the front page", _standing("home_clicks"), 0),
        Feature("objects_slow", "Different pages visited", _standing("objects_slow", 56), -1),
        Feature("most_objects", "Most pages visited in one day", _standing("most_objects"), -1),
        Feature(
            "work_days_slow",
            "Days spent on quizzes and assignments",
            _standing("work_days_slow", 56),
            -1,
        ),
    ),
    pl.when(~_NEVER_CAME).then(
        pl.format("Opened teaching material on {}", _against_class("content_days", "day"))
    ),
)

FORUMS = Topic(
    "Use of forums",
    (
        Feature("forum_days_slow", "Days spent in forums", _standing("forum_days_slow", 56), -1),
        Feature("forum_clicks", "Clicks in forums", _standing("forum_clicks"), -1),
    ),
    pl.when(~_NEVER_CAME).then(_against_class("forum_clicks", "forum click")),
)
