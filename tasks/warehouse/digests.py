"""Digests of the facts that were known by a date, from which the ledger's inputs derive."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.warehouse.database import Warehouse

SNAPSHOT = ["course_id", "as_of"]


def of_course(db: Warehouse, snapshots: pl.DataFrame) -> pl.Series:
    """For each row, a digest of what was known of its course by its date."""
    wanted = snapshots.select(SNAPSHOT)
    found = db.query("ledger/course_digests", snapshots=wanted.unique())
    return wanted.join(found, SNAPSHOT, how="left", maintain_order="left")["digest"].fill_null("0")


def of_all_courses(db: Warehouse, snapshots: pl.DataFrame) -> pl.Series:
    """For each row, a digest of what was known of any course by its date."""
    wanted, totals = snapshots.select("as_of"), db.query("ledger/total_digests")
    found = wanted.unique().sort("as_of").join_asof(totals, on="as_of")
    return wanted.join(found, "as_of", how="left", maintain_order="left")["digest"].fill_null("0")


def of_frame(rows: pl.DataFrame) -> str:
    """One digest of a few rows, whatever their order."""
    return digest_of(rows.sort(pl.all()).write_csv())


@contextmanager
def carried_over(db: Warehouse) -> Iterator[None]:
    """Whatever the block does to fact_digests, each date's digest of all courses stays as it was.

    An upgrade, an erasure or a deletion is no news of a past date, so it is not late data.
    """
    before = db.connection.sql(
        "SELECT known_on, sum(digest)::VARCHAR AS digest FROM fact_digests GROUP BY known_on"
    ).pl()
    yield
    db.execute("ledger/carry_over", before=before)
