"""Features of a student's assessed work, from sql/features/student_work.sql."""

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

_MISSED_NONE = class_share(col("work_missed") == 0)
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
    ),
    pl.when(col("work_missed") > 0)
    .then(
        pl.format(
            "Has not handed in {} of {} of work due; {} of the class is up to date",
            "work_missed",
            counted(col("work_due"), "piece"),
            percent(_MISSED_NONE),
        )
    )
    .when(col("missed_uptake") >= 0.25)
    .then(
        pl.format(
            "Has not yet handed in work that {} of the class has", percent(col("missed_uptake"))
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
    ),
    pl.when(col("work_late") > class_median(col("work_late")))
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

MARKS = Topic(
    "Marks",
    (
        Feature("mean_score", "Average mark", col("mean_score"), -1),
        Feature("lowest_score", "Lowest mark", col("lowest_score"), -1),
        Feature("last_score", "Latest mark", col("last_score"), -1),
        Feature(
            "score_gap", "Average mark, less the class median", col("mean_score") - _USUAL_SCORE, -1
        ),
        Feature(
            "weighted_gap",
            "Weighted mark, less the class median",
            col("weighted_score") - class_median(col("weighted_score")),
            -1,
        ),
        Feature(
            "weighted_standing", "Place in the class on marked work", col("weighted_standing"), -1
        ),
        Feature("last_standing", "Place in the class on the latest work", col("last_standing"), -1),
    ),
    pl.when(col("mean_score") <= _USUAL_SCORE - 0.03)
    .then(
        pl.format(
            "Average mark of {}; the class median is {}",
            percent(col("mean_score")),
            percent(_USUAL_SCORE),
        )
    )
    .when(col("last_score") <= class_median(col("last_score")) - 0.1)
    .then(
        pl.format(
            "Latest mark of {}; the class median is {}",
            percent(col("last_score")),
            percent(class_median(col("last_score"))),
        )
    ),
)
