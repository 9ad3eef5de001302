"""Features of a student's next piece of work, from sql/features/student_deadline.sql."""

from polars import col

from stillhere.tasks.features.definition import Feature

_DAYS_LEFT = (col("next_due_on") - col("as_of")).dt.total_days()

NEXT_PIECE = (
    Feature("days_left", "Days until the deadline", _DAYS_LEFT.log1p(), 1),
    Feature("next_is_quiz", "The piece is a quiz", col("next_is_quiz"), 0),
    Feature("next_uptake", "Share of the class that has handed it in", col("next_uptake"), 1),
    Feature("missed_latest", "Missed the latest piece", col("missed_latest"), 1),
    Feature("latest_uptake", "Share that handed in the latest piece", col("latest_uptake"), -1),
)
