"""The published tables as they stood on a report's date."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

import duckdb
import polars as pl

from stillhere import sql
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import schema
from stillhere.tasks.warehouse.connections import OFFLINE
from stillhere.tasks.warehouse.database import FILE_NAME, Warehouse

# A run writes the report with the warehouse still open, so the two share the memory.
_MEMORY = "600MB"


class OutdatedTables(StillhereError):
    """Nothing has been published since stillhere was upgraded."""


@dataclass(frozen=True)
class Published:
    db: Warehouse
    as_of: date
    # The last date that was run, up to as_of.
    last_run: date

    def rows(self, name: str, /, **inputs: Any) -> pl.DataFrame:
        """Run a file under sql/report, which may also take $as_of and $last_run."""
        query, dates = f"report/{name}", {"as_of": self.as_of, "last_run": self.last_run}
        return self.db.query(query, **sql.pick(query, dates), **inputs)

    def table(self, name: str, order: str, /, **values: object) -> pl.DataFrame:
        """The rows of a small table, up to the date, that have these values in these columns."""
        rows = self.db.connection.table(name).order(order).pl()
        matching = (pl.col(column).is_in([value]) for column, value in values.items())
        return rows.filter(pl.col("as_of") <= self.as_of, *matching)


@contextmanager
def reading(settings: Settings, as_of: date | None) -> Iterator[Published]:
    """Open the published file as of a date, or as of the last date that was run."""
    path = settings.published_dir / FILE_NAME
    nothing = StillhereError("No date has been scored yet; run `stillhere run` first.")
    if not path.exists():
        raise nothing
    # Attached, not opened: DuckDB would hand back an older file that this process still has open.
    limits = {"memory_limit": _MEMORY, "temp_directory": str(settings.reports_dir / ".work/spill")}
    with Warehouse(duckdb.connect(config=OFFLINE | limits)) as db:
        literal = duckdb.ConstantExpression(str(path))
        db.connection.execute(f"ATTACH {literal} AS published (READ_ONLY); USE published")
        if _is_outdated(db):
            raise OutdatedTables("An earlier version published the tables; run `stillhere run`.")
        first_run, last_run = db.query("report/dates", until=as_of).row(0)
        if first_run is None:
            raise nothing
        if last_run is None:
            raise StillhereError(
                f"The first date scored is {first_run}; ask for a later report, or run "
                f"`stillhere backfill --from {as_of} --to {as_of}` first."
            )
        yield Published(db, as_of or last_run, last_run)


def _is_outdated(db: Warehouse) -> bool:
    found = dict(db.run("SELECT name, column_names FROM (SHOW ALL TABLES)").fetchall())
    return any(
        not table.columns.keys() <= set(found.get(table.name.removeprefix("published."), ()))
        for table in schema.in_layer("published")
    )
