"""Erasing students from a warehouse file, by the digests of their ids."""

import shutil
from pathlib import Path

import polars as pl

from stillhere import sql
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import cache, contents, copies
from stillhere.tasks.warehouse.database import Warehouse, quote

# A table names a student by one of these sets of columns.
_NAMED_BY = {"students": {"student_id"}, "accounts": {"source", "lms_user_id"}}


def identify(db: Warehouse, settings: Settings, student_id: str) -> pl.DataFrame:
    """The digests of a student's ids, as rows for the table ``forgotten``.

    Where ids are hashed, the one given may be the registrar's or the published one.
    """
    hashed = hash_ids(settings, pl.Series([student_id])).item()
    is_stored = db.query("maintenance/is_stored", student_id=student_id).item()
    return db.query("maintenance/identify", student_id=student_id if is_stored else hashed)


def preview(path: Path, ids: pl.DataFrame) -> dict[str, int]:
    with contents.opened(path) as db:
        return contents.rehearse(db, lambda: _delete(db, ids))


def erase(path: Path, ids: pl.DataFrame) -> None:
    """Delete the students' rows and all that is cached, and then the bytes that they leave."""
    with contents.opened(path) as db:
        with db.transaction():
            _delete(db, ids)
            db.execute("warehouse/forgotten", erased=ids)
            db.execute("maintenance/outdate_core")
            cache.clear(db)
        db.connection.execute("CHECKPOINT")
    copies.scrub(path)


def remove_loose_files(settings: Settings) -> None:
    """Delete the reports, and what killed commands left half written. Hold the writer's lock."""
    unfinished = ["scratch", "*.duckdb*.tmp", f"*{copies.PARTIAL}*"]
    for folder, patterns in [
        (settings.reports_dir, ["????-??-??", ".work"]),
        (settings.warehouse_dir, unfinished),
        (settings.backups_dir, unfinished),
    ]:
        for path in {path for pattern in patterns for path in folder.glob(pattern)}:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _delete(db: Warehouse, ids: pl.DataFrame) -> None:
    tables = contents.tables(db)
    db.connection.register("erased", ids.to_arrow())
    for table, columns in tables.items():
        for kind, needed in _NAMED_BY.items():
            if needed <= columns:
                db.connection.execute(
                    sql.read(f"maintenance/erase_{kind}").format(table=quote(table))
                )
    db.connection.unregister("erased")
