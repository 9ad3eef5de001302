"""Keeping the digests of scored dates comparable with those in fact_digests.

A scored date whose digest no longer matches has had late data. But an upgrade, an erasure or a
deletion changes the digests too, and is not late data.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from stillhere.tasks.warehouse.database import Warehouse
from stillhere.tasks.warehouse.dependencies import CORE_TABLES
from stillhere.tasks.warehouse.state import recall, remember

_VERSION = "digests_version"


def are_outdated(db: Warehouse) -> bool:
    """Whether other code made the digests. It may have derived, chosen or hashed other facts."""
    return recall(db, _VERSION) != CORE_TABLES.code_digest()


def note_version(db: Warehouse) -> None:
    remember(db, _VERSION, CORE_TABLES.code_digest())


@contextmanager
def carried_over(db: Warehouse) -> Iterator[None]:
    """Whatever the block does to fact_digests, the dates that matched them still do."""
    before = _of_scored_dates(db)
    yield
    db.execute("warehouse/carry_digests_over", before=before, after=_of_scored_dates(db))


def _of_scored_dates(db: Warehouse) -> pl.DataFrame:
    snapshots = db.connection.table("scored_dates").select("course_id", "as_of").pl()
    return db.query("warehouse/digests", snapshots=snapshots)
