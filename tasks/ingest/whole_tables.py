"""What a source says of a table that it gives whole on each read, for the test of completeness."""

from dataclasses import dataclass
from typing import Self

import polars as pl

OWNER = {"lms_course_id": pl.String, "lms_user_id": pl.String}


@dataclass(frozen=True)
class WholeTable:
    """How many rows each course and account has, and whose rows the source knows were deleted."""

    # Where by_account is false, a course's rows are counted together, and a loss goes unseen.
    counts: pl.DataFrame
    # A row with no account stands for all of a course's. None if the source cannot tell.
    deletions: pl.DataFrame | None

    @classmethod
    def of(cls, rows: pl.DataFrame, deletions: pl.DataFrame | None = None) -> Self:
        counts = _owners(rows).group_by(*OWNER).agg(by_account=True, rows=pl.len().cast(pl.Int64))
        return cls(counts, None if deletions is None else _owners(deletions))


def _owners(rows: pl.DataFrame) -> pl.DataFrame:
    absent = {name: None for name in OWNER if name not in rows.columns}
    return rows.with_columns(**absent).select(pl.col(*OWNER).cast(pl.String))
