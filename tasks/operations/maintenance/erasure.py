"""Erasing students from a warehouse file, by the digests of their ids."""

import shutil
from pathlib import Path

import polars as pl
from duckdb import ConstantExpression, FunctionExpression

from stillhere.tasks.advising.pages import LATEST
from stillhere.tasks.base.files import PARTIAL
from stillhere.tasks.core import people
from stillhere.tasks.core.matching_files import read_student_crosswalk
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import contents, copies, forgotten, ledger, results
from stillhere.tasks.warehouse.database import Warehouse

# An account may have had several holders. The first of these columns says whose a row is.
_TIMES = ("occurred_at", "first_at", "read_after", "from_read")


def identify(db: Warehouse, settings: Settings, student_id: str) -> pl.DataFrame:
    """The digests of all of a person's ids and accounts, as rows for the table ``forgotten``.

    Where ids are hashed, the one given may be the registrar's or the published one.
    """
    hashed = hash_ids(settings, pl.Series([student_id])).item()
    is_stored = db.query("maintenance/is_stored", student_id=student_id).item()
    own = student_id if is_stored else hashed
    pairs = [*db.query("maintenance/id_pairs").rows(), *people.declared_pairs(settings)]
    ids = next((ids for ids in people.join_up(pairs) if own in ids), [own])
    crosswalk = read_student_crosswalk(settings)
    paired = pl.concat(
        [
            people.paired_accounts(db, settings, crosswalk).drop("lists_accounts"),
            crosswalk.select(pl.lit(forgotten.CROSSWALK).alias("source"), pl.all()),
        ]
    )
    return db.query("maintenance/identify", student_ids=ids, paired_accounts=paired)


def preview(path: Path, ids: pl.DataFrame) -> dict[str, int]:
    with contents.opened(path) as db:
        return contents.rehearse(db, lambda: _delete(db, ids))


def erase(path: Path, ids: pl.DataFrame) -> None:
    """Delete the students' rows and all that is cached, and then the bytes that they leave."""
    with contents.opened(path) as db:
        with db.transaction():
            _delete(db, ids)
            forgotten.store(db, ids)
            db.connection.execute("DROP SCHEMA cache CASCADE; CREATE SCHEMA cache")
            # An older file's migration outdates everything.
            if "main.ledger" in contents.tables(db):
                ledger.outdate(db, results.CORE)
        db.connection.execute("CHECKPOINT")
    copies.scrub(path)


def remove_loose_files(settings: Settings) -> None:
    """Delete the reports, and what killed commands left half written. Hold the writer's lock."""
    unfinished = ["scratch", "*.duckdb*.tmp", f"*{PARTIAL}*"]
    for folder, patterns in [
        (settings.reports_dir, ["????-??-??", ".work", ".finished.*", LATEST]),
        (settings.warehouse_dir, unfinished),
        (settings.backups_dir, unfinished),
    ]:
        for path in {path for pattern in patterns for path in folder.glob(pattern)}:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _delete(db: Warehouse, ids: pl.DataFrame) -> None:
    tables = contents.tables(db)
    # A table with no time tells of today's holders. In format 1 an account had only one.
    undated = (
        FunctionExpression("open_ended") if "history.reads" in tables else ConstantExpression(0)
    )
    for table, columns in tables.items():
        if {"source", "lms_user_id"} <= columns:
            time = next((name for name in _TIMES if name in columns), undated)
            db.execute("maintenance/erase_accounts", table=table, time=time, erased=ids)
        if "student_id" in columns:
            db.execute("maintenance/erase_students", table=table, erased=ids)
