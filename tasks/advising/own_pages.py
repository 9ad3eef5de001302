"""What a report holds for the students' own pages. It has no score, and no classmate's figure."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from stillhere.tasks.advising.pages import LATEST
from stillhere.tasks.base.seeds import sha256

FILE_NAME = ".own.parquet"
# The server reads one group for each page.
_GROUP_ROWS = 200


@dataclass(frozen=True)
class Own:
    student_id: str
    as_of: date
    # Every id that they have had.
    ids: list[str]
    # As of the night.
    is_off: bool
    courses: list[dict[str, Any]]


def save(root: Path, students: pl.DataFrame) -> None:
    """They have the fields of `Own`, and a `login`, of which only a digest is kept."""
    digests = [login and sha256(login) for login in students["login"]]
    rows = students.with_columns(login=pl.Series(digests, dtype=pl.String)).sort("login")
    rows.write_parquet(root / FILE_NAME, row_group_size=_GROUP_ROWS)


def find(reports: Path, **wanted: str) -> Own | None:
    """By `login`, as a digest, or by `student_id`."""
    try:
        rows = pl.scan_parquet(reports / LATEST / FILE_NAME, glob=False).filter(**wanted).collect()
    except FileNotFoundError:
        return None
    return Own(**rows.drop("login").row(0, named=True)) if len(rows) == 1 else None
