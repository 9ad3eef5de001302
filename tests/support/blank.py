"""New warehouses as copies of one, in a fifth of the time that creating the schema takes."""

import shutil
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from stillhere.tasks.warehouse import Warehouse, migrations
from stillhere.tasks.warehouse.connections import OFFLINE

_folder = TemporaryDirectory(prefix="blank-")
# Each table, join and sort takes at least a block, and clears it. The default is 256 KiB.
_SMALL_BLOCKS = OFFLINE | {"default_block_size": 16384}


class FewRows(Warehouse):
    """A fifth quicker on a test's few rows. A command's night keeps the ways made for millions."""

    def __init__(self, connection):
        super().__init__(connection)
        # More threads would only wake each other, and no test cuts the power.
        connection.execute("SET threads = 1; SET fsync_mode = 'NONE'")

    def query(self, name, /, **inputs):
        """A relation is parsed and bound twice, which costs more than a copy of the rows."""
        self.execute(name, **inputs)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return pl.from_arrow(self.connection.to_arrow_table())


@cache
def _original():
    path = Path(_folder.name, "blank.duckdb")
    with duckdb.connect(path, config=_SMALL_BLOCKS) as connection:
        migrations.migrate(connection, path)
    return path


def on_disk(path):
    """Open a warehouse, which is blank if it did not exist."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_original(), path)
    return FewRows.open(path)


def in_memory():
    connection = duckdb.connect(config=_SMALL_BLOCKS)
    connection.execute(
        f"ATTACH {duckdb.ConstantExpression(str(_original()))} AS blank (READ_ONLY);"
        "COPY FROM DATABASE blank TO memory; DETACH blank"
    )
    return FewRows(connection)
