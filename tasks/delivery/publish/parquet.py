"""A table as Parquet: one folder, with a file for each month.

A reader lists the folder and then opens the files one by one, so a publish can come in between.
Each file's name therefore has a digest of the whole table: if the table has changed, the names that
were listed are gone, and the reader gets an error where it would have got rows of two runs.
"""

from collections.abc import Iterable
from pathlib import Path

from stillhere.tasks.delivery.publish.tables import (
    UNDATED,
    Digests,
    Table,
    changed_days,
    day_parameters,
    digest,
)
from stillhere.tasks.warehouse import Warehouse

_KEY_COLUMNS = 5


def by_month(days: Iterable[str]) -> dict[str, list[str]]:
    months: dict[str, list[str]] = {}
    for day in sorted(days):
        months.setdefault(day if day == UNDATED else day[: len("2022-02")], []).append(day)
    return months


def months_of(digests: Digests) -> dict[str, list[str]]:
    """The days in each file. An empty table gets one too, to tell readers its columns."""
    return by_month(digests or [UNDATED])


def files_of(folder: Path, month: str) -> list[Path]:
    return list(folder.glob(f"{month}.*"))


def write(
    db: Warehouse, table: Table, digests: Digests, folder: Path, earlier: Path, held: Digests
) -> None:
    """Fill the folder. A month that the earlier folder already holds is linked, not written."""
    folder.mkdir(parents=True)
    changed = by_month(changed_days(held, digests))
    stamp = digest(table.shape, digests)
    for month, days in months_of(digests).items():
        path = folder / f"{month}.{stamp}.parquet"
        if digests and month not in changed:
            path.hardlink_to(*files_of(earlier, month))
        else:
            write_days(db, table, days, path)


def write_days(db: Warehouse, table: Table, days: list[str], path: Path) -> None:
    output = {"path": str(path), "keys": table.column_names[:_KEY_COLUMNS]}
    db.connection.execute(table.statement("parquet"), day_parameters(days) | output)
