"""What a reason may say of work and marks."""

from datetime import date

import polars as pl
import pytest

from stillhere.tasks.features import work

USUAL = {"mean_gap": 0.0, "mean_score": 0.7, "lowest_gap": 0.0, "lowest_score": 0.7, "work_late": 0}
BEHIND = USUAL | {"mean_gap": -0.3, "mean_score": 0.4, "work_late": 2}


@pytest.mark.parametrize(
    ("topic", "certainty", "sentence"),
    [
        (work.MARKS, "marks_are_released", "Average mark of 40%; the class median is 70%"),
        (
            work.LATE_WORK,
            "lateness_is_certain",
            "Handed in 2 pieces of work late; the class median is 0",
        ),
    ],
)
def test_only_what_the_source_is_sure_of_is_quoted(topic, certainty, sentence):
    students = pl.DataFrame([BEHIND, USUAL, USUAL]).with_columns(
        course_id=pl.lit("C"), as_of=date(2024, 3, 24), mean_days_after_class=0.0
    )
    said = [
        students.with_columns(**{certainty: sure}).select(topic.reason).item(0, 0)
        for sure in (True, False)
    ]
    assert said == [sentence, None]
