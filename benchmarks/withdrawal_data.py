"""OULAD's withdrawal times, for the withdrawal benchmarks."""

import os
from pathlib import Path

import numpy as np
import polars as pl

OULAD = Path(os.environ.get("STILLHERE_SHARED", "../shared")).resolve() / "data" / "oulad"


def oulad_courses() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each course's durations in months of 30 days, and which of them are withdrawals."""
    left, length = pl.col("date_unregistration"), pl.col("module_presentation_length")
    course = ["code_module", "code_presentation"]
    rows = (
        pl.read_parquet(OULAD / "studentRegistration.parquet")
        .join(pl.read_parquet(OULAD / "courses.parquet"), on=course)
        .filter(left.is_null() | (left > 0))
        .with_columns(months=pl.min_horizontal(left, length) / 30, observed=left.is_not_null())
        .sort(*course, "id_student")
    )
    return {
        "-".join(key): (group["months"].to_numpy(), group["observed"].to_numpy())
        for key, group in rows.group_by(course, maintain_order=True)
    }
