"""The files under [matching], in which a user says which courses and ids are the same."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.ingest import ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.tabular import read_table

SPELLINGS = {
    "lms_user_id": ["lms_user_id", "moodle id", "moodle user id", "user id", "id"],
    "student_id": ["student_id", "id number", "student number"],
}
Crosswalk = list[tuple[str, str]]


@dataclass(frozen=True)
class MatchingFiles:
    crosswalk: Crosswalk
    student_crosswalk: pl.DataFrame
    id_changes: pl.DataFrame

    @classmethod
    def read(cls, settings: Settings) -> Self:
        return cls(
            read_crosswalk(settings), read_student_crosswalk(settings), read_id_changes(settings)
        )

    def digest(self) -> int:
        return seed_for(self.crosswalk, self.student_crosswalk.rows(), self.id_changes.rows())


def read_crosswalk(settings: Settings) -> Crosswalk:
    """Pairs of the platform's code or id and the registrar's code."""
    if settings.matching.crosswalk is None:
        return []
    columns = ["lms_course", "course_id"]
    rows = read_table(settings.matching.crosswalk, required=columns)
    return rows.select(plain_id(pl.col(columns))).drop_nulls().rows()


def read_id_changes(settings: Settings) -> pl.DataFrame:
    """The pairs of ids that the user has declared to be one person's, as ids are stored."""
    if settings.matching.id_changes is None:
        return pl.DataFrame(schema={"row": pl.Int64, "old_id": pl.String, "new_id": pl.String})
    columns = ["old_id", "new_id"]
    rows = (
        read_table(settings.matching.id_changes, required=columns)
        .drop_nulls(columns)
        .with_columns(plain_id(pl.col(columns)))
    )
    return rows.select(
        pl.col("row").cast(pl.Int64), *(ids.hash_ids(settings, rows[column]) for column in columns)
    )


def read_student_crosswalk(settings: Settings) -> pl.DataFrame:
    """One row per lms_user_id, with its student_id. Both are as the warehouse stores them."""
    path = settings.matching.student_crosswalk
    if path is None:
        return pl.DataFrame(schema=dict.fromkeys(SPELLINGS, pl.String))
    pairs = read_table(path, list(SPELLINGS), spellings=SPELLINGS).drop_nulls()
    pairs = pairs.with_columns(plain_id(pl.col(*SPELLINGS)))
    rounded = pl.when(pl.any_horizontal(is_rounded(pl.col(*SPELLINGS)))).then(pl.lit(ROUNDED))
    is_doubtful = pl.col("student_id") != pl.first("student_id").over("lms_user_id")
    doubtful = pl.when(is_doubtful).then(
        pl.lit("its lms_user_id already has another student_id; keep one")
    )
    pairs = pairs.with_columns(
        *(ids.hash_ids(settings, pairs[column]) for column in SPELLINGS),
        problem=pl.coalesce(rounded, doubtful),
    )
    for column in SPELLINGS:
        pairs = ids.refuse_personal(pairs, column)
    for row, problem in pairs.select("row", "problem").drop_nulls().head(1).rows():
        raise DataError(f"{path.name}, row {row}: {problem}.")
    return pairs.select(*SPELLINGS).unique().sort(*SPELLINGS)
