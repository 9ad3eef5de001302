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
    return Warehouse.open(path)


def in_memory():
    connection = duckdb.connect(config=OFFLINE)
    connection.execute(
        f"ATTACH {duckdb.ConstantExpression(str(_original()))} AS blank (READ_ONLY);"
        "COPY FROM DATABASE blank TO memory; DETACH blank"
    )
    return Warehouse(connection)
