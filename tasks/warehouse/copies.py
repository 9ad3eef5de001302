"""Clean copies of a warehouse file. DuckDB leaves deleted rows in a file; a copy has none."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.base import files
from stillhere.tasks.base.errors import StillhereError, storage_reason
from stillhere.tasks.warehouse.connections import DEFAULT_MEMORY_LIMIT, OFFLINE


def wal_file(path: Path) -> Path:
    """DuckDB's write-ahead log: the commits that a killed process had not yet put in the file."""
    return path.with_name(f"{path.name}.wal")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """As `files.replacing`, for a DuckDB file, onto which no other's log may be replayed."""
    try:
        with files.replacing(target) as draft:
            wal_file(draft).unlink(missing_ok=True)
            try:
                yield draft
            finally:
                wal_file(draft).unlink(missing_ok=True)
            # The old file loses its log only when the new one is sure to follow.
            files.flush(draft)
            wal_file(target).unlink(missing_ok=True)
    except (OSError, duckdb.Error) as error:
        raise StillhereError(
            f"Could not write {target} ({storage_reason(error)}). Check that what it is copied "
            "from is sound and that the disk has room, and try again."
        ) from None


def copy(original: Path, duplicate: Path) -> None:
    """Write the live rows to a new file. This tests the checksum of every block that it reads."""
    # With no folder for them, rows that did not fit in memory would spill into the current one.
    limits = {"memory_limit": DEFAULT_MEMORY_LIMIT, "temp_directory": f"{duplicate}.tmp"}
    with duckdb.connect(config=OFFLINE | limits) as connection:
        connection.execute("ATTACH ? AS original (READ_ONLY)", [str(original)])
        connection.execute("ATTACH ? AS duplicate", [str(duplicate)])
        connection.execute("COPY FROM DATABASE original TO duplicate; CHECKPOINT duplicate")


def scrub(path: Path) -> None:
    """Rewrite a file, so that the bytes of its deleted rows are gone."""
    with replacing(path) as draft:
        copy(path, draft)
