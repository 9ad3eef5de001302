"""Checking keys and probabilities in the days that are about to be published."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from stillhere.tasks.base import suites
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.delivery.publish.tables import Digests, Table, changed_days, day_parameters
from stillhere.tasks.warehouse import Warehouse, schema

# A run's own record is published whatever else is wrong, and has no probability.
_RECORD = ("runs", "data_quality")
# Each is a probability or a share, in whichever published table has it.
_PROBABILITIES = r"p_(?!.*_change$).+|risk_score|kaplan_meier|(survival|hazard)(_low|_high)?"
_SUMMARY = {"what": pl.String, "repeats": pl.Int64, "lowest": pl.Float64, "highest": pl.Float64}


def validate(db: Warehouse, tables: dict[Table, Digests], published: dict[str, Digests]) -> None:
    changed = {
        table: days
        for table, digests in tables.items()
        if not table.definition
        and table.name not in _RECORD
        and (days := changed_days(published.get(table.name, {}), digests))
    }
    if not changed:
        return
    rows = [row for item in changed.items() for row in _summaries(db, *item)]
    summary = pl.DataFrame(rows, _SUMMARY)
    faults = [
        f"{summary['what'][row]} {rule.description}"
        for rule, broken in suites.broken("published", summary).items()
        for row in broken
    ]
    if faults:
        raise DataError(
            f"The results failed validation, so nothing was published: {'; '.join(faults[:3])}. "
            "Compute those dates again with `stillhere backfill --force`. If that fails too, it is "
            "a fault in stillhere: please report it."
        )


def _summaries(db: Warehouse, table: Table, days: list[str]) -> Iterator[dict[str, Any]]:
    key = next(d.key for d in schema.in_layer("published") if d.name == f"published.{table.name}")
    chosen = day_parameters(days)
    # Where the day is no part of the key, a new row can repeat one of any day.
    whole = table.day_column not in key
    [(repeats,)] = table.run(db, "repeats", key=list(key), whole=whole, **chosen).fetchall()
    yield {"what": f"the key of {table.name} ({', '.join(key)})", "repeats": repeats}

    if columns := [name for name in table.column_names if re.fullmatch(_PROBABILITIES, name)]:
        ranges = table.run(db, "ranges", columns=columns, **chosen)
        for day, name, lowest, highest in ranges.fetchall():
            yield {"what": f"{table.name}.{name} on {day}", "lowest": lowest, "highest": highest}
