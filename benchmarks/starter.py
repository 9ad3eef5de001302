"""Rebuilds the shipped starter models from OULAD's courses before October 2014.

The last presentation is left out, so that it stays a fair test.
"""

from datetime import date

import polars as pl

from benchmarks.engagement_data import AFTER_OULAD, oulad
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.scoring.deadlines.lessons import outcomes as deadline_outcomes
from stillhere.tasks.scoring.deadlines.scores import FEATURES
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.past import known_outcomes
from stillhere.tasks.scoring.starter.learning import learn
from stillhere.tasks.scoring.starter.weights import FOLDER, PERCENTAGES
from stillhere.tasks.scoring.students import student_features

KNOWN_ON = date(2014, 9, 30)
HEADER = """\
# The starter model of {name}. Do not edit: `python -m benchmarks.starter` writes it.
# Learned on the Open University Learning Analytics Dataset: Kuzilek, Hlosta and Zdrahal,
# Scientific Data 4:170171 (2017), CC BY 4.0. Courses: {courses}.
# A weight is in log-odds per `spread` above `centre`. Its column names what data the class has,
# and the percentage of the course that has run.
"""


def past_classes(ctx: Context, known_on: date) -> pl.DataFrame:
    """The courses that began before a date, in the weeks that a starter learns from."""
    courses = snapshots.finished(ctx.db, AFTER_OULAD).filter(pl.col("start_date") < known_on)
    weeks = snapshots.checkpoints(ctx.db, courses["course_id"]).filter(
        pl.any_horizontal(
            (pl.col("week") - pl.col("weeks") * percentage / 100).abs() <= 1.5
            for percentage in PERCENTAGES
        )
    )
    ended = max(courses["end_date"])
    classes = student_features(ctx, weeks)
    missed = deadline_outcomes(ctx, classes, weeks, ended).drop("weight")
    classes = classes.with_row_index("row").join(missed, "row", "left", maintain_order="left")
    outcomes = known_outcomes(ctx, courses, ended).select(*ENROLMENT, "failed")
    return classes.join(outcomes, ENROLMENT, how="left", maintain_order="left")


def rebuild(ctx: Context) -> None:
    classes = past_classes(ctx, KNOWN_ON)
    courses = ", ".join(classes["course_id"].unique().sort())
    for name, starter in (
        ("p_fail", learn(classes, catalogue.FEATURES, "failed")),
        ("p_miss_next", learn(classes, FEATURES, "missed")),
    ):
        header = HEADER.format(name=name, courses=courses)
        (FOLDER / f"{name}.csv").write_text(header + starter.table.write_csv())


if __name__ == "__main__":
    with oulad() as context:
        rebuild(context)
