"""The list of forgotten ids, which is kept beside the backups too, to outlive the warehouse."""

from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, copies

FILE_NAME = "forgotten.csv"
SCHEMA = {"source": pl.String, "digest": pl.String}


def listed(folder: Path) -> pl.DataFrame:
    path = folder / FILE_NAME
    if not path.exists():
        return pl.DataFrame(schema=SCHEMA)
    try:
        return pl.read_csv(path.read_bytes(), schema=SCHEMA).drop_nulls("digest")
    except pl.exceptions.PolarsError:
        raise StillhereError(
            f"{path}, the list of forgotten students, is damaged. Put back a good copy, or delete "
            "it if the warehouse is sound, since that holds the same list."
        ) from None


def add(folder: Path, ids: pl.DataFrame) -> pl.DataFrame:
    """Add to the list in a folder, and return all of it."""
    before = listed(folder)
    after = pl.concat([before, ids]).unique(maintain_order=True)
    if len(after) > len(before):
        with copies.replacing(folder / FILE_NAME) as draft:
            after.write_csv(draft)
    return after


def stored(db: Warehouse) -> pl.DataFrame:
    return db.connection.table("forgotten").pl()


def recall(db: Warehouse, settings: Settings) -> None:
    """Make the warehouse's list and the one beside the backups each hold all of the other."""
    db.execute("warehouse/forgotten", erased=add(settings.backups_dir, stored(db)))
