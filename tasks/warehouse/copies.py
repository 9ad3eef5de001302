"""Clean copies of a warehouse file. DuckDB leaves deleted rows in a file; a copy has none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stillhere.tasks.base.errors import StillhereError, storage_reason
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.contents import CONFIG

PARTIAL = ".partial"


def journal(path: Path) -> Path:
    """Where DuckDB keeps the commits that a killed process had not yet put in the file."""
    return path.with_name(f"{path.name}.wal")


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make a file, which takes the target's place once it is whole."""
    draft = target.with_name(target.name + PARTIAL)
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove(draft)
    try:
        yield draft
        flush(draft)
        # The old file's journal would be replayed onto the new one.
        journal(target).unlink(missing_ok=True)
        draft.replace(target)
        flush(target.parent)
    except (OSError, duckdb.Error) as error:
        raise StillhereError(
            f"Could not write {target} ({storage_reason(error)}). Check that what it is copied "
            "from is sound and that the disk has room, and try again."
        ) from None
    finally:
        _remove(draft)


def copy(original: Path, duplicate: Path) -> None:
    # With no folder for them, rows that did not fit in memory would spill into the current one.
    config = CONFIG | {"temp_directory": f"{duplicate}.tmp"}
    with Warehouse(duckdb.connect(config=config)) as db:
        db.execute("warehouse/copy", original=str(original), duplicate=str(duplicate))


def scrub(path: Path) -> None:
    """Rewrite a file, so that the bytes of its deleted rows are gone."""
    with replacing(path) as draft:
        copy(path, draft)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    journal(path).unlink(missing_ok=True)
