"""The list of forgotten ids, which is kept beside the backups too, to outlive the warehouse."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.files import write_text
from stillhere.tasks.base.seeds import sha256
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

FILE_NAME = "forgotten.csv"
# Stands as the source of an id in the student crosswalk, which any later source may use.
CROSSWALK = "[student_crosswalk]"
SCHEMA = pl.Schema(
    {"source": pl.String, "digest": pl.String, "from_read": pl.Int64, "to_read": pl.Int64}
)
_PERIOD = ["from_read", "to_read"]


def listed(folder: Path) -> pl.DataFrame:
    path = folder / FILE_NAME
    if not path.exists():
        return pl.DataFrame(schema=SCHEMA)
    text = path.read_bytes()
    with suppress(pl.exceptions.PolarsError):
        ids = _with_periods(pl.read_csv(text, infer_schema=False))
        if text.endswith(b"\n") and ids["digest"].str.contains("^[0-9a-f]{64}$").all():
            return ids
    # Going on without it could bring a forgotten student back.
    raise StillhereError(
        f"{path}, the list of forgotten students, is damaged. Put back a good copy, or delete "
        "it if the warehouse is sound, since that holds the same list."
    )


def add(folder: Path, ids: pl.DataFrame) -> pl.DataFrame:
    """Add to the list in a folder, and return all of it."""
    before = listed(folder)
    after = pl.concat([before, ids]).unique(maintain_order=True)
    if len(after) > len(before):
        write_text(folder / FILE_NAME, after.write_csv())
    return after


def stored(db: Warehouse) -> pl.DataFrame:
    return _with_periods(db.connection.table("forgotten").pl())


def store(db: Warehouse, ids: pl.DataFrame) -> None:
    """A backup in format 1 has no periods, so it gets only the ids that need none."""
    new = ids.unique(maintain_order=True).join(stored(db), list(SCHEMA), "anti", nulls_equal=True)
    if "from_read" not in db.connection.table("forgotten").columns:
        new = new.filter(pl.col("from_read").is_null(), pl.col("to_read").is_null())
        new = new.select("source", "digest")
    db.insert("forgotten", new)


def recall(db: Warehouse, settings: Settings) -> None:
    """Make the warehouse's list and the one beside the backups each hold all of the other."""
    store(db, add(settings.backups_dir, stored(db)))


def without(rows: pl.DataFrame, digests: Collection[str]) -> pl.DataFrame:
    """The rows that are not of a student with one of these digests."""
    if "student_id" not in rows.columns or not digests:
        return rows
    ids = rows["student_id"].drop_nulls().unique()
    gone = [each for each in ids if sha256(each) in digests]
    return rows.remove(pl.col("student_id").is_in(gone))


def _with_periods(ids: pl.DataFrame) -> pl.DataFrame:
    periods = [pl.col(name) if name in ids else pl.lit(None).alias(name) for name in _PERIOD]
    return ids.select("source", "digest", *periods).cast(SCHEMA).drop_nulls("digest")
