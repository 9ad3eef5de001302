"""Searching files for the personal values that the simulated exports hold."""

from hashlib import sha1

import duckdb
import polars as pl

from stillhere.tasks.simulation.events import IP_ADDRESS
from stillhere.tasks.simulation.site import MARKER
from support.command import stillhere

# Every personal value in the exports contains one of these.
PERSONAL = (MARKER, IP_ADDRESS, "CANARY", "203.0.113.7")
# The rows in each file so far, by a digest of its bytes. Most files are searched several times.
_rows = {}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def holds(path, values=PERSONAL):
    """Compressed files are searched as bytes, for deleted rows, and also as the rows they hold."""
    whole = path.read_bytes()
    if (key := (path.suffix, sha1(whole).digest())) not in _rows:
        _rows[key] = b"".join(table.write_ndjson().encode() for table in _tables_in(path))
    return any(value.encode() in content for value in values for content in (whole, _rows[key]))


def run_and_keep_printed(project, as_of):
    done = stillhere(project, "run", "--as-of", as_of)
    (project / "printed.txt").write_text(done.out + done.err)


def assert_nothing_personal(project, prefect_dir, exports="exports"):
    given = files_in(project / exports)
    written = {*files_in(project), *files_in(prefect_dir)} - set(given)
    assert any(map(holds, given))
    assert {".duckdb", ".parquet", ".html", ".db", ".txt"} <= {path.suffix for path in written}
    assert list(filter(holds, written)) == []


def _tables_in(path):
    if path.suffix == ".parquet":
        yield _without_bytes(pl.read_parquet(path))
    elif path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as db:
            names = db.execute("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
            for schema, name in names:
                yield _without_bytes(db.sql(f'FROM "{schema}"."{name}"').pl())


def _without_bytes(table):
    return table.with_columns(pl.col(pl.Binary).map_elements(repr, pl.String))
