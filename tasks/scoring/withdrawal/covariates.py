"""What sets one student's hazard of withdrawing apart from a classmate's."""

from typing import Literal, NamedTuple

import polars as pl
from polars import col

from stillhere.tasks.features.definition import standing


class Covariate(NamedTuple):
    value: pl.Expr
    # Whether a higher value raises the hazard (1), lowers it (-1) or may do either.
    sign: Literal[-1, 0, 1]


_SILENT_DAYS = pl.min_horizontal("days_since_active", col("duration") - col("first_day"))
_EFFORT = standing(col("effort_fast")) - 0.5
_MARKS = standing(col("weighted_standing")) - 0.5

COVARIATES = {
    "p_alive": Covariate(col("p_alive"), -1),
    "silence": Covariate(standing(_SILENT_DAYS), 1),
    "active_days_7d": Covariate(standing(col("active_days_7d")), -1),
    "active_days_14d": Covariate(standing(col("active_days_14d")), -1),
    "clicks_7d": Covariate(standing(col("clicks_7d")), -1),
    "clicks_28d": Covariate(standing(col("clicks_28d")), -1),
    "effort_fast": Covariate(_EFFORT, -1),
    "content_days_slow": Covariate(standing(col("content_days_slow")), -1),
    # Withdrawing is an act. One who was busy and has just stopped can be likelier to do it than
    # one who never came, or who went long ago without doing it.
    "frequency": Covariate(standing(col("frequency")), 0),
    "clicks": Covariate(standing(col("clicks")), 0),
    "home_clicks": Covariate(standing(col("home_clicks")), 0),
    "never_came": Covariate(col("frequency") == 0, 0),
    "silent_months": Covariate((_SILENT_DAYS / 28).clip(1, 4), 0),
    "work_missed": Covariate(col("usual_work_missed").log1p(), 1),
    "missed_weight_share": Covariate(col("missed_weight_share"), 1),
    "missed_uptake": Covariate(col("missed_uptake"), 1),
    "work_behind": Covariate(col("work_behind").log1p(), 1),
    "work_ahead": Covariate(col("work_ahead").log1p(), -1),
    "late_share": Covariate(col("work_late") / col("work_handed_in"), 1),
    "lowest_score": Covariate(col("lowest_score"), -1),
    "weighted_standing": Covariate(col("weighted_standing"), -1),
    "last_standing": Covariate(col("last_standing"), -1),
    "total_gap": Covariate(col("total_gap"), -1),
    "effort_and_marks": Covariate(_EFFORT * _MARKS, 0),
    "credits": Covariate(col("credits").clip(0).log1p(), 0),
    "education_level": Covariate(col("education_level"), -1),
    "courses_left": Covariate(col("courses_left") > 0, 1),
}
