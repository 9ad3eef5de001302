"""Features of a student's academic record, from sql/features/student_record.sql."""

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

_FINISHED = col("courses_passed") + col("courses_failed")
# The level of education that is the usual way into a university.
_ENTRY_LEVEL = 2
_QUALIFIED = class_share(col("education_level") >= _ENTRY_LEVEL)

EARLIER_STUDY = Topic(
    "Earlier study",
    (
        Feature(
            "previous_attempts",
            "Earlier attempts at the module",
            col("previous_attempts").log1p(),
            1,
        ),
        Feature(
            "work_carried_over",
            "Work carried over from an earlier attempt",
            col("work_carried_over") > 0,
            1,
        ),
        Feature(
            "courses_failed",
            "Share of earlier courses not passed",
            (col("courses_failed") - col("courses_passed")) / (_FINISHED + 1),
            1,
        ),
        Feature("prior_gpa", "Grade point average so far", col("prior_gpa"), -1),
    ),
    pl.when(col("previous_attempts") > 0)
    .then(
        pl.format(
            "{} at this module; {} of the class is new to it",
            counted(col("previous_attempts"), "earlier attempt"),
            percent(class_share(col("previous_attempts") == 0)),
        )
    )
    .when(col("prior_gpa") <= class_median(col("prior_gpa")) - 0.2)
    .then(
        pl.format(
            "Grade point average of {} so far; the class median is {}",
            col("prior_gpa").round(1),
            class_median(col("prior_gpa")).round(1),
        )
    )
    .when(col("courses_failed") > class_median(col("courses_failed")))
    .then(
        pl.format(
            "Failed or withdrew from {}; {} of the class has done neither",
            counted(col("courses_failed"), "earlier course"),
            percent(class_share(col("courses_failed") == 0)),
        )
    ),
)

OTHER_COURSES = Topic(
    "Other courses",
    (
        Feature("courses_left", "Other courses left this term", col("courses_left"), 1),
        Feature("gap_elsewhere", "Marks in other and earlier courses", col("gap_elsewhere"), -1),
        Feature(
            "active_days_elsewhere",
            "Recent activity in other courses",
            standing(col("active_days_elsewhere")),
            -1,
        ),
    ),
    pl.when(col("courses_left") > 0)
    .then(
        pl.format(
            "Left {} this term; {} of the class has left none",
            counted(col("courses_left"), "other course"),
            percent(class_share(col("courses_left") == 0)),
        )
    )
    .when(col("gap_in_current_courses") <= -0.03)
    .then(
        pl.format(
            "Marks in other courses this term are {} points in 100 below those classes' averages",
            whole(-100 * col("gap_in_current_courses")),
        )
    )
    .when(col("gap_in_earlier_courses") <= -0.03)
    .then(
        pl.format(
            "Marks in earlier courses were {} points in 100 below those classes' averages",
            whole(-100 * col("gap_in_earlier_courses")),
        )
    )
    .when(
        (col("first_day") == 0)
        & (col("active_days_elsewhere") <= class_median(col("active_days_elsewhere")) / 2 - 1)
    )
    .then(
        pl.format(
            "Quiet in other courses: {} of 14 on average; the class median is {}",
            counted(col("active_days_elsewhere"), "active day"),
            whole(class_median(col("active_days_elsewhere"))),
        )
    ),
)

STUDY_LOAD = Topic(
    "Study load",
    (
        Feature("credits", "Credits being studied", col("credits").clip(0).log1p(), 0),
        Feature("other_courses", "Other courses being taken", col("other_courses"), 0),
    ),
    pl.when(col("credits") > class_median(col("credits"))).then(
        pl.format(
            "Studying {}; the class median is {}",
            counted(col("credits"), "credit"),
            whole(class_median(col("credits"))),
        )
    ),
)

PRIOR_EDUCATION = Topic(
    "Prior education",
    (
        Feature("education_level", "Level of prior education", col("education_level"), -1),
        Feature(
            "entry_level",
            "Holds the usual entry qualification",
            col("education_level") >= _ENTRY_LEVEL,
            -1,
        ),
    ),
    pl.when((col("education_level") < _ENTRY_LEVEL) & (_QUALIFIED >= 0.5)).then(
        pl.format(
            "Lacks the usual entry qualification, which {} of the class has",
            percent(_QUALIFIED),
        )
    ),
)
