"""Features of a student's assessed work, from sql/features/student_work.sql."""

import polars as pl
from polars import col

from stillhere.tasks.features import titles
from stillhere.tasks.features.activity import RECENT_EFFORT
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

_MISSED_NONE = class_share(col("work_missed").fill_null(0) == 0)
_USUAL_LOWEST = class_median(col("lowest_score"))
_USUAL_SCORE = class_median(col("mean_score"))

MISSED_WORK = Topic(
    "Missed work",
    (
        Feature("missed_share", "Share of work due that is missing", col("missed_share"), 1),
        Feature(
            "missed_weight_share",
            "Share of marks due that is missing",
            col("missed_weight_share"),
            1,
        ),
        Feature(
            "missed_uptake", "Missing a piece that most have handed in", col("missed_uptake"), 1
        ),
        Feature("work_behind", "Pieces of work behind the class", col("work_behind").log1p(), 1),
        Feature(
            "missed_and_quiet",
            "Missing work while also quiet",
            col("missed_share") * (1 - RECENT_EFFORT),
            1,
        ),
        Feature(
            "behind_and_gone",
            "Behind with work and probably gone",
            col("work_behind").log1p() * (1 - col("p_alive")),
            1,
        ),
    ),
    pl.when(col("work_missed") > 0)
    .then(
        pl.format(
            "Missed {} of {} of work{}; {} of the class missed none",
            "work_missed",
            counted(col("work_due"), "piece"),
            titles.MISSED,
            percent(_MISSED_NONE),
        )
    )
    .when(col("required_uptake") >= 0.25)
    .then(
        pl.format(
            "Yet to hand in work that {} of those set it have", percent(col("required_uptake"))
        )
    ),
)

LATE_WORK = Topic(
    "Late work",
    (
        Feature(
            "late_share",
            "Share of work handed in late",
            col("work_late") / col("work_handed_in").replace(0, None),
            1,
        ),
        Feature(
            "days_after_class",
            "How long after classmates work is handed in",
            standing(col("mean_days_after_class")),
            1,
        ),
        Feature(
            "last_days_after_class",
            "How long after classmates the latest work came in",
            standing(col("last_days_after_class")),
            1,
        ),
        Feature(
            "work_ahead", "Work handed in ahead of its deadline", standing(col("work_ahead")), -1
        ),
    ),
    pl.when(~col("lateness_is_certain"))
    .then(None)
    .when(col("work_late") > class_median(col("work_late")))
    .then(
        pl.format(
            "Handed in {} of work late; the class median is {}",
            counted(col("work_late"), "piece"),
            whole(class_median(col("work_late"))),
        )
    )
    .when(col("mean_days_after_class") >= 2)
    .then(
        pl.format(
            "Hands work in {} after most of the class", counted(col("mean_days_after_class"), "day")
        )
    ),
)

# Someone who has missed work and has no mark counts as having zero, once others have marks.
_HAS_NOTHING = (col("usual_work_missed") > 0) & (class_share(col("mean_score").is_not_null()) > 0)
AVERAGE_MARK = standing(col("mean_score").fill_null(pl.when(_HAS_NOTHING).then(0)))

MARKS = Topic(
    "Marks",
    (
        Feature("average_mark", "Place in the class by average mark", AVERAGE_MARK, -1),
        Feature("mean_gap", "Average mark, against the class", col("mean_gap"), -1),
        Feature(
            "weighted_standing",
            "Place in the class on marked work",
            col("weighted_standing"),
            -1,
        ),
        Feature("weighted_gap", "Weighted mark, against the class", col("weighted_gap"), -1),
        Feature("last_standing", "Place in the class on the latest work", col("last_standing"), -1),
        Feature("lowest_gap", "Lowest mark, against the class", col("lowest_gap"), -1),
        Feature("last_gap", "Latest mark, against the class", col("last_gap"), -1),
        Feature("total_gap", "All marks added up, against the class", col("total_gap"), -1),
        Feature(
            "points_gap",
            "Points towards the course's mark, against the class",
            col("points_gap"),
            -1,
        ),
        Feature("shortfall", "Marks under half, where most did better", col("shortfall"), 1),
    ),
    pl.when(~col("marks_are_released"))
    .then(None)
    .when((col("mean_gap") < 0) & (col("mean_score") <= _USUAL_SCORE - 0.03))
    .then(
        pl.format(
            "Average mark of {}; the class median is {}",
            percent(col("mean_score")),
            percent(_USUAL_SCORE),
        )
    )
    .when((col("lowest_gap") < 0) & (col("lowest_score") <= _USUAL_LOWEST - 0.05))
    .then(
        pl.format(
            "Lowest mark of {}; the class median is {}",
            percent(col("lowest_score")),
            percent(_USUAL_LOWEST),
        )
    ),
)
