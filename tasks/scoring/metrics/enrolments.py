"""Counting enrolments in a frame that may hold each of them in several weeks."""

import polars as pl

ENROLMENT = ["course_id", "student_id"]


def count(rows: pl.DataFrame) -> tuple[int, float]:
    """How many enrolments there are, and how many rows each has on average."""
    enrolments = rows.n_unique(ENROLMENT)
    return enrolments, len(rows) / max(enrolments, 1)
