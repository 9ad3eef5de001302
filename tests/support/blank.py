"""New warehouses as copies of one, in a fifth of the time that creating the schema takes."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.database import OFFLINE

_folder = TemporaryDirectory(prefix="blank-")


@cache
def _original():
    path = Path(_folder.name, "blank.duckdb")
    with Warehouse.open(path):
        return path


def on_disk(path):
    """Open a warehouse, which is blank if it did not exist."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_original(), path)
    return _on_one_thread(Warehouse.open(path))


def in_memory():
    connection = duckdb.connect(config=OFFLINE)
    connection.execute(
        f"ATTACH {duckdb.ConstantExpression(str(_original()))} AS blank (READ_ONLY);"
        "COPY FROM DATABASE blank TO memory; DETACH blank"
    )
    return _on_one_thread(Warehouse(connection))


def _on_one_thread(db):
    """On a few rows, more threads only wake each other. The tests of whole nights keep theirs."""
    db.connection.execute("SET threads = 1")
    return db
