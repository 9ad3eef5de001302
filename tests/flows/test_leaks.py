"""Neither the future nor anything personal gets into a night's output, from any kind of source."""

from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl
import pytest

from support.command import differing, query, results, stillhere
from support.kinds import KINDS, PERSONAL, Kind

pytestmark = pytest.mark.slow

# By then the running courses have ended, and their results are in.
LATER = timedelta(120)


class Night(NamedTuple):
    """One date, scored from that night's exports and from those of months later."""

    kind: Kind
    then: Path
    later: Path
    printed: str


@pytest.fixture(scope="module", params=KINDS)
def night(request, tmp_path_factory):
    kind, printed = KINDS[request.param], ""
    then, later = tmp_path_factory.mktemp("then"), tmp_path_factory.mktemp("later")
    for folder, day in ((then, kind.as_of), (later, kind.as_of + LATER)):
        kind.write(folder, day)
        done = stillhere(folder, "run", "--as-of", kind.as_of)
        printed += done.out + done.err
    return Night(kind, then, later, printed)


def test_the_future_changes_no_row(night):
    scored = query(night.then, "FROM student_scores WHERE status = 'scored'")
    assert scored.height > 20
    assert [name for name in night.kind.filled if scored[name].has_nulls()] == []
    assert differing(results(night.then), results(night.later)) == []
    listed = "FROM outreach_list ORDER BY position"
    assert query(night.then, listed).equals(query(night.later, listed))


def test_nothing_personal_is_written_or_printed(night, prefect_dir):
    exports = night.later / "exports"
    written = [path for path in files_in(night.later) if not path.is_relative_to(exports)]
    prefects = files_in(prefect_dir)
    assert any(map(is_personal, files_in(exports)))
    assert {".duckdb", ".parquet", ".html", ".db"} <= {path.suffix for path in written + prefects}
    assert list(filter(is_personal, written + prefects)) == []
    assert [value for value in PERSONAL if value in night.printed] == []


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def is_personal(path):
    """Compressed files are searched as bytes, for deleted rows, and also as the rows they hold."""
    contents = [path.read_bytes(), *(repr(table.rows()).encode() for table in tables_in(path))]
    return any(value.encode() in content for value in PERSONAL for content in contents)


def tables_in(path):
    if path.suffix == ".parquet":
        yield pl.read_parquet(path)
    elif path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as db:
            for schema, name in db.sql(
                "SELECT schema_name, table_name FROM duckdb_tables()"
            ).fetchall():
                yield db.sql(f'FROM "{schema}"."{name}"').pl()
