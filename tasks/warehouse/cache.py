"""Results kept between runs, each under a digest of the facts that it was computed from.

Nothing here is precious. dependencies.py says when each result is dropped and made again.
"""

from collections.abc import Callable, Sequence
from datetime import date

import polars as pl

from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse.database import Warehouse, quote
from stillhere.tasks.warehouse.dependencies import CACHED, Facts
from stillhere.tasks.warehouse.state import recall, remember

SNAPSHOT = ["course_id", "as_of"]
# These have a definition in sql/schema. The others take their columns from their first rows.
_DEFINED = {"rfd_features"}


def digests(db: Warehouse, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Add digests of all that was known by each as-of date: of that course, and of all courses."""
    found = db.query("warehouse/digests", snapshots=snapshots.select(SNAPSHOT).unique())
    return snapshots.join(found, on=SNAPSHOT, how="left", maintain_order="left")


def cached(
    db: Warehouse,
    name: str,
    keys: pl.DataFrame,
    compute: Callable[[pl.DataFrame], pl.DataFrame],
    arguments: Sequence[str] = (),
) -> pl.DataFrame:
    """The rows for some snapshots, computing only those that are not stored or are outdated.

    `keys` has one row per snapshot. `arguments` names its other columns that change the result.
    """
    if keys.is_empty():
        return compute(keys)
    table, (_, facts) = _table(name), CACHED[name]
    keys = (keys if facts is Facts.POOL else digests(db, keys)).with_columns(
        digest=pl.concat_str(facts.value, *arguments, separator="/", ignore_nulls=True)
    )
    entries = db.query("warehouse/cache_entries", name=name)
    missing = keys.join(entries, on=[*SNAPSHOT, "digest"], how="anti", maintain_order="left")
    if not missing.is_empty():
        rows = compute(missing)
        if entries.is_empty():
            _start_afresh(db, name, rows)
        db.replace(table, rows, missing.select(SNAPSHOT))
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
    table = _table(name)
    if digest not in db.query("warehouse/cache_entries", name=name)["digest"]:
        rows = compute()
        _start_afresh(db, name, rows)
        db.insert(table, rows)
        stamp = pl.DataFrame({"name": name, "digest": digest})
        db.replace("cache_entries", stamp, stamp.select("name"))
    return db.connection.sql(f"FROM {quote(table)}").pl()


def drop_outdated(db: Warehouse, settings: Settings) -> None:
    """Drop the results whose code or settings have changed. Call it within a transaction."""
    before = recall(db, "cached_with", {})
    now = {name: dependencies.digest(settings) for name, (dependencies, _) in CACHED.items()}
    if before != now:
        stored = db.connection.table("cache_entries").select("name").distinct().pl()
        current = [name for name in now if before.get(name) == now[name]]
        outdated = stored.remove(pl.col("name").is_in(current))
        for name in outdated["name"]:
            db.connection.execute(f"DROP TABLE IF EXISTS {quote(f'cache.{name}')}")
        db.delete("cache_entries", outdated)
        remember(db, "cached_with", now)


def prune(db: Warehouse, as_of: date) -> None:
    """Drop the snapshots that no later night will ask for."""
    spent = db.query("warehouse/cache_spent", as_of=as_of)
    for (name,), entries in spent.group_by("name"):
        db.delete(_table(name), entries.select(SNAPSHOT))
    db.delete("cache_entries", spent)


def clear(db: Warehouse) -> None:
    db.execute("warehouse/cache_clear")


def _table(name: str) -> str:
    if name not in CACHED:
        raise KeyError(f"Say in warehouse/dependencies.py what {name} depends on.")
    return name if name in _DEFINED else f"cache.{name}"


def _start_afresh(db: Warehouse, name: str, like: pl.DataFrame) -> None:
    table = quote(_table(name))
    if name in _DEFINED:
        db.connection.execute(f"DELETE FROM {table}")
    else:
        with db.view_of(like.clear()) as view:
            db.connection.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {view}")
