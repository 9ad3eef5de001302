"""The file that pairs an activity source's user ids with the registrar's student ids."""

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest import ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.tabular import read_table

SPELLINGS = {
    "lms_user_id": ["lms_user_id", "moodle id", "moodle user id", "user id", "id"],
    "student_id": ["student_id", "id number", "student number"],
}


def read(settings: Settings) -> pl.DataFrame:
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
