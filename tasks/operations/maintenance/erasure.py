"""Erasing students from a warehouse file, by the digests of their ids."""

import shutil
from pathlib import Path
from typing import Any

import polars as pl
from duckdb import ConstantExpression, FunctionExpression

from stillhere.tasks.base.files import PARTIAL
from stillhere.tasks.core import people
from stillhere.tasks.core.matching_files import read_student_crosswalk
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import contents, copies, forgotten, ledger, results
from stillhere.tasks.warehouse.database import Warehouse

_ACCOUNT = {"source", "lms_user_id"}
# An account may have had several holders. The first of these columns says whose a row is.
_TIMES = ("occurred_at", "first_at", "read_after", "from_read")
Rows = list[dict[str, Any]]


def every_id(db: Warehouse, settings: Settings, student_id: str) -> list[str]:
    """Where ids are hashed, the one given may be the registrar's or the published one."""
    hashed = hash_ids(settings, pl.Series([student_id])).item()
    is_stored = db.query("maintenance/is_stored", student_id=student_id).item()
    own = student_id if is_stored else hashed
    pairs = [*db.query("maintenance/id_pairs").rows(), *people.declared_pairs(settings)]
    return next((ids for ids in people.join_up(pairs) if own in ids), [own])


def identify(db: Warehouse, settings: Settings, student_id: str) -> pl.DataFrame:
    """The digests of all of a person's ids and accounts, as rows for the table ``forgotten``."""
    ids = every_id(db, settings, student_id)
    crosswalk = read_student_crosswalk(settings)
    paired = pl.concat(
        [
            people.paired_accounts(db, settings, crosswalk).drop("lists_accounts"),
            crosswalk.select(pl.lit(forgotten.CROSSWALK).alias("source"), pl.all()),
        ]
    )
    return db.query("maintenance/identify", student_ids=ids, paired_accounts=paired)


def preview(path: Path, ids: pl.DataFrame) -> dict[str, int]:
    found = rows_of(path, ids).items()
    return {table: len(rows) for table, rows in found if not table.startswith("cache.")}


def erase(path: Path, ids: pl.DataFrame) -> None:
    """Delete the students' rows and all that is cached, and then the bytes that they leave."""
    with contents.opened(path) as db:
        with db.transaction():
            _delete(db, ids)
            forgotten.store(db, ids)
            # An older file's migration outdates everything.
            if "main.ledger" in (stored := contents.tables(db, cached=True)):
                cached = (each for each in results.ALL if not each.table and each.kept_in in stored)
                ledger.outdate(db, results.CORE, *cached)
            db.connection.execute("DROP SCHEMA cache CASCADE; CREATE SCHEMA cache")
        db.connection.execute("CHECKPOINT")
    copies.scrub(path)


def request_name(digest: str) -> str:
    """The folder of a student's export, from the digest of an id."""
    return digest[:12]


def remove_loose_files(settings: Settings, ids: pl.DataFrame) -> None:
    """Delete their exports, and what killed commands left half written. Hold the writer's lock."""
    unfinished = ["scratch", "*.duckdb*.tmp", f"*{PARTIAL}*"]
    for folder, patterns in [
        (settings.requests_dir, [request_name(digest) for digest in ids["digest"]]),
        (settings.warehouse_dir, unfinished),
        (settings.backups_dir, unfinished),
    ]:
        for path in {path for pattern in patterns for path in folder.glob(pattern)}:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def rows_of(path: Path, ids: pl.DataFrame) -> dict[str, Rows]:
    """All that `erase` would take, by table. The deletion really runs, and is rolled back."""
    with contents.opened(path) as db:
        db.connection.begin()
        try:
            taken = _delete(db, ids, cached=True)
        finally:
            db.connection.rollback()
    return {table.removeprefix("main."): rows for table, rows in taken.items() if len(rows)}


def tables_with_students(db: Warehouse, *, cached: bool = False) -> dict[str, set[str]]:
    """The one list that `forget` and `export` work from, with each table's columns.

    It goes by the columns' names, so that it holds for a backup of any format too.
    """
    return {
        table: columns
        for table, columns in contents.tables(db, cached=cached).items()
        if "student_id" in columns or columns >= _ACCOUNT
    }


def _delete(db: Warehouse, ids: pl.DataFrame, *, cached: bool = False) -> dict[str, Rows]:
    # A table with no time tells of today's holders. In format 1 an account had only one.
    has_reads = "history.reads" in contents.tables(db)
    undated = FunctionExpression("open_ended") if has_reads else ConstantExpression(0)
    taken = {}
    for table, columns in tables_with_students(db, cached=cached).items():
        parts: list[Rows] = []
        if columns >= _ACCOUNT:
            time = next((name for name in _TIMES if name in columns), undated)
            parts.append(
                db.returned("maintenance/erase_accounts", table=table, time=time, erased=ids)
            )
        # A cached fit has a whole class in one row. Each student's own figures are published.
        if "student_id" in columns and db.connection.table(table).select("student_id").types == [
            "VARCHAR"
        ]:
            parts.append(db.returned("maintenance/erase_students", table=table, erased=ids))
        taken[table] = [row for part in parts for row in part]
    return taken
