"""The web server's store in a backup, as the schema web, and erasing students from the store."""

from pathlib import Path

import polars as pl

from stillhere.tasks.advising import outbox
from stillhere.tasks.advising.store import KEPT, Store
from stillhere.tasks.base.seeds import sha256
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import contents


def add_to(backup: Path, settings: Settings) -> None:
    store = Store(settings.web_store)
    if not store.exists:
        return
    with contents.opened(backup) as db:
        db.connection.execute("CREATE SCHEMA web")
        for table in KEPT:
            columns, rows = store.whole(table)
            texts = [[cell if cell is None else str(cell) for cell in row] for row in rows]
            frame = pl.DataFrame(texts, dict.fromkeys(columns, pl.String), orient="row")
            db.run(f"CREATE TABLE web.{table} AS FROM given", given=frame)


def take_from(copy: Path, settings: Settings) -> None:
    """Move a backup's rows into the store, which keeps whatever has been recorded since."""
    with contents.opened(copy) as db:
        for table in KEPT:
            if f"web.{table}" in contents.tables(db):
                rows = db.connection.table(f"web.{table}").fetchall()
                kept = outbox.in_doubt(rows) if table == "deliveries" else rows
                Store(settings.web_store).merge(table, kept)
        db.connection.execute("DROP SCHEMA IF EXISTS web CASCADE")


def holds(settings: Settings, ids: pl.DataFrame) -> list[str]:
    """The students in the store who are among these rows of the table ``forgotten``."""
    digests = set(ids.filter(pl.col("source").is_null())["digest"])
    students = Store(settings.web_store).students()
    return [each for each in students if sha256(each) in digests]


def erase(settings: Settings, ids: pl.DataFrame) -> None:
    # Even with no rows left, in case an earlier try was cut off before their bytes went.
    Store(settings.web_store).erase(holds(settings, ids))
