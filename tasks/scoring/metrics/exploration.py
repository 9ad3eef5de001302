"""The numbers behind the ACE-3 paper's Figures 4 to 6: clicks, grades and age against results."""

import itertools

import polars as pl
from polars import col

from stillhere.tasks.features.definition import standing
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP

_MEASURES = {
    "Passed": ~col("failed"),
    "Grade points": col("gpa"),
    "Clicks": col("clicks"),
    "Active days": col("frequency"),
    "Days since last active": col("days_since_active"),
    "Chance of still taking part": col("p_alive"),
    "Share of work missed": col("missed_share"),
    "Average mark": col("mean_score"),
}


def result_groups(students: pl.DataFrame, attributes: pl.DataFrame) -> pl.DataFrame:
    """From one row per enrolment."""
    ages = attributes.filter(attribute="age").select("course_id", "student_id", age="group_name")
    students = students.join(ages, ["course_id", "student_id"], how="left")
    tenth = (10 * standing(col("clicks"))).floor().cast(pl.Int32)
    result = col("failed").cast(pl.Int32) + (col("state") == "withdrawn")
    points = col("gpa").round().cast(pl.Int32)
    # Each dimension has a name for the student's group, and a number to put the groups in order.
    dimensions = {
        "clicks": (pl.format("{}–{}%", 10 * tenth, 10 * tenth + 10), tenth),
        "result": (result.replace_strict({0: "Passed", 1: "Failed", 2: "Withdrew"}), -result),
        "grade_points": (points.cast(pl.String), points),
        # "Under 20" and "<20" come before "20-24".
        "age": (
            col("age"),
            col("age").str.extract(r"(\d+)").cast(pl.Float64)
            - col("age").str.contains(r"(?i)^(<|under)") / 2,
        ),
    }
    return pl.concat(
        _summary(students.with_columns(group_name=name, order=order), dimension)
        for dimension, (name, order) in dimensions.items()
    )


def correlations(students: pl.DataFrame) -> pl.DataFrame:
    """Spearman's, for each pair of measures that vary among enough students."""
    measures = students.select(**_MEASURES).cast(pl.Float64)
    rows = []
    for first, second in itertools.product(_MEASURES, repeat=2):
        both = measures.select(a=first, b=second).drop_nulls()
        if len(both) >= SMALLEST_GROUP and min(both["a"].n_unique(), both["b"].n_unique()) > 1:
            value = both.select(pl.corr("a", "b", method="spearman").round(6)).item()
            rows.append((first, second, value))
    return pl.DataFrame(rows, ["first_label", "second_label", "correlation"], orient="row")


def _summary(students: pl.DataFrame, dimension: str) -> pl.DataFrame:
    groups = (
        students.drop_nulls("group_name")
        .group_by("group_name", "order")
        .agg(
            people=col("student_id").n_unique(),
            students=pl.len(),
            fail_share=col("failed").sum() / pl.len(),
            clicks_low=col("clicks").quantile(0.25, "linear"),
            clicks_median=col("clicks").median(),
            clicks_high=col("clicks").quantile(0.75, "linear"),
        )
        .filter(col("people") >= SMALLEST_GROUP)
        .sort("order", "group_name", nulls_last=True)
    )
    numbered = groups.drop("order", "people").with_row_index("position", offset=1)
    return numbered.with_columns(col("group_name").cast(pl.String), dimension=pl.lit(dimension))
