"""A table as Parquet: one folder, with a file for each month."""

from collections.abc import Iterable
from pathlib import Path

from stillhere.tasks.delivery.publish.tables import (
    UNDATED,
    Digests,
    Table,
    changed_days,
    day_parameters,
)
from stillhere.tasks.warehouse import Warehouse

_KEY_COLUMNS = 5


def file_name(day: str) -> str:
    return f"{day if day == UNDATED else day[: len('2022-02')]}.parquet"


def by_file(days: Iterable[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for day in sorted(days):
        files.setdefault(file_name(day), []).append(day)
    return files


def write(
    db: Warehouse, table: Table, digests: Digests, folder: Path, earlier: Path, held: Digests
) -> None:
    """Fill the folder. A month that the earlier folder already holds is linked, not written."""
    folder.mkdir(parents=True)
    changed = by_file(changed_days(held, digests))
    # An empty table still gets a file, or a reader could not learn its columns.
    for name, days in by_file(digests or [UNDATED]).items():
        if digests and name not in changed:
            (folder / name).hardlink_to(earlier / name)
        else:
            output = {"path": str(folder / name), "keys": table.column_names[:_KEY_COLUMNS]}
            db.connection.execute(table.statement("parquet"), day_parameters(days) | output)
