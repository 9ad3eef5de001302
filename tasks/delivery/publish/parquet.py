"""A table as Parquet: one folder, with a file for each month, or several if it has many rows.

A reader lists the folder and then opens the files one by one, so a publish can come in between.
Each file's name therefore has a digest of the whole table: if the table has changed, the names that
were listed are gone, and the reader gets an error where it would have got rows of two runs.
"""

from pathlib import Path

from stillhere.tasks.base.files import link_or_copy
from stillhere.tasks.delivery.publish.tables import (
    UNDATED,
    Digests,
    Table,
    day_parameters,
    digest,
    rows_in,
)
from stillhere.tasks.warehouse import Warehouse

_KEY_COLUMNS = 5
# A file with this many rows takes no more days, so a night never has many more to write again.
FULL_FILE_ROWS = 150_000


def months_of(digests: Digests) -> dict[str, list[str]]:
    """The days in each month. An empty table gets one too, to tell readers its columns."""
    months: dict[str, list[str]] = {}
    for day in sorted(digests or [UNDATED]):
        months.setdefault(day if day == UNDATED else day[: len("2022-02")], []).append(day)
    return months


def parts_of(digests: Digests) -> dict[str, Digests]:
    """The days in each file. A month's first file is named for it, and any others for a day."""
    parts: dict[str, Digests] = {}
    for month, days in months_of(digests).items():
        name, rows = month, 0
        for day in days:
            if rows >= FULL_FILE_ROWS:
                name, rows = day, 0
            parts.setdefault(name, {})[day] = digests.get(day, "")
            rows += rows_in(digests, day) if digests else 0
    return parts


def paths_of(table: Table, digests: Digests, folder: Path) -> dict[Path, Digests]:
    stamp = digest(table.shape, digests)
    return {folder / f"{name}.{stamp}.parquet": days for name, days in parts_of(digests).items()}


def write(
    db: Warehouse, table: Table, paths: dict[Path, Digests], earlier: dict[Path, Digests]
) -> None:
    """A file whose days are all as they were in an earlier one is linked, not written."""
    kept = {tuple(days.items()): path for path, days in earlier.items()}
    for path, days in paths.items():
        if same := kept.get(tuple(days.items())):
            link_or_copy(same, path)
        else:
            write_days(db, table, list(days), path)


def write_days(db: Warehouse, table: Table, days: list[str], path: Path) -> None:
    keys = table.column_names[:_KEY_COLUMNS]
    table.run(db, "parquet", path=str(path), keys=keys, **day_parameters(days))
