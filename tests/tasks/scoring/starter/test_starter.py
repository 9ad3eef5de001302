from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from stillhere.tasks.features import catalogue
from stillhere.tasks.features.definition import Feature
from stillhere.tasks.scoring.deadlines.scores import FEATURES
from stillhere.tasks.scoring.starter import shipped
from stillhere.tasks.scoring.starter.learning import learn
from stillhere.tasks.scoring.starter.weights import INTERCEPT, WEIGHT_COLUMNS

FEW = [
    Feature("mean_gap", "", pl.col("mean_gap"), -1),
    Feature("effort", "", pl.col("effort"), -1),
    Feature("rare", "", pl.col("rare"), 0),
]


def simulated(rows=8000):
    """One class in four weeks. Marks are effort seen through noise, and are all that matters."""
    random = np.random.default_rng(0)
    effort, noise = random.normal(size=(2, rows))
    week = np.arange(rows) * 4 // rows
    return pl.DataFrame(
        {
            "course_id": "A",
            "as_of": np.datetime64(date(2024, 3, 1)) + 7 * week,
            "progress": (week + 1) / 5,
            "effort": effort,
            "mean_gap": effort + noise,
            "missed_uptake": 0.0,
            "rare": np.where(random.random(rows) < 0.1, noise, np.nan),
            "failed": random.random(rows) < expit(-(effort + noise)),
        }
    )


def test_what_a_class_has_stands_in_for_what_it_lacks_and_a_rare_feature_is_left_out():
    marked = simulated()
    starter = learn(marked, FEW, "failed")
    assert starter.is_new(FEW).tolist() == [False, False, True]
    unmarked = marked.with_columns(mean_gap=pl.lit(None, pl.Float64))
    with_marks, without = (
        starter.explain(rows, FEW, catalogue.inputs(rows, FEW))[1].std(axis=0)
        for rows in (marked, unmarked)
    )
    assert with_marks[0] > 2 * with_marks[1]
    assert without[1] > 2 * with_marks[1]
    assert without[0] == without[2] == with_marks[2] == 0


@pytest.mark.parametrize("name", ["p_fail", "p_miss_next"])
def test_every_shipped_weight_belongs_to_a_feature_and_has_its_sign(name):
    signs = {feature.name: feature.sign for feature in FEATURES} | {INTERCEPT: 0}
    for feature, *weights in shipped(name).table.select("feature", *WEIGHT_COLUMNS).iter_rows():
        assert (signs[feature] * np.array(weights) >= 0).all(), feature
