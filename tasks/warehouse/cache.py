"""Results kept between runs, each under a digest of what it was computed from.

Nothing here is precious: the schema is emptied whenever the code or the settings change.
"""

from collections.abc import Callable
from datetime import date

import polars as pl

from stillhere.tasks.warehouse.database import Warehouse, quote

SNAPSHOT = ["course_id", "as_of"]


def digests(db: Warehouse, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Add digests of all that was known by each as-of date: of that course, and of all courses."""
    found = db.query("warehouse/digests", snapshots=snapshots.select(SNAPSHOT).unique())
    return snapshots.join(found, on=SNAPSHOT, how="left", maintain_order="left")


def world_keys(db: Warehouse, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Keys for `cached`, one per snapshot, for results that any course's facts may change."""
    return digests(db, snapshots.select(SNAPSHOT).unique()).rename({"world_digest": "digest"})


def cached(
    db: Warehouse, name: str, keys: pl.DataFrame, compute: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """The rows for each (course_id, as_of, digest), computing only those that are not stored."""
    if keys.is_empty():
        return compute(keys)
    table = f"cache.{name}"
    entries = db.query("warehouse/cache_entries", name=name)
    missing = keys.join(entries, on=[*SNAPSHOT, "digest"], how="anti", maintain_order="left")
    if not missing.is_empty():
        rows = compute(missing)
        if entries.is_empty():
            _create(db, table, rows)
        scope = missing.select(SNAPSHOT)
        db.replace(table, rows, scope)
        stamps = missing.select(*SNAPSHOT, "digest", name=pl.lit(name))
        db.replace("cache_entries", stamps, stamps.drop("digest"))
    with db.view_of(keys.select(SNAPSHOT)) as wanted:
        return db.connection.sql(
            f"FROM {quote(table)} SEMI JOIN {wanted} USING (course_id, as_of)"
        ).pl()


def memo(
    db: Warehouse, name: str, digest: str, compute: Callable[[], pl.DataFrame]
) -> pl.DataFrame:
    """One frame that belongs to no course. Only the latest digest's is kept under each name."""
    table = f"cache.{name}"
    if digest not in db.query("warehouse/cache_entries", name=name)["digest"]:
        rows = compute()
        _create(db, table, rows)
        db.insert(table, rows)
        stamp = pl.DataFrame({"name": name, "digest": digest})
        db.replace("cache_entries", stamp, stamp.select("name"))
    return db.connection.sql(f"FROM {quote(table)}").pl()


def prune(db: Warehouse, as_of: date) -> None:
    """Drop the snapshots that no later night will ask for."""
    spent = db.query("warehouse/cache_spent", as_of=as_of)
    for (name,), entries in spent.group_by("name"):
        db.delete(f"cache.{name}", entries.select(SNAPSHOT))
    db.delete("cache_entries", spent)


def clear(db: Warehouse) -> None:
    db.execute("warehouse/cache_clear")


def _create(db: Warehouse, table: str, like: pl.DataFrame) -> None:
    with db.view_of(like.clear()) as view:
        db.connection.execute(f"CREATE OR REPLACE TABLE {quote(table)} AS FROM {view}")
