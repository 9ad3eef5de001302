"""Whether two projects have published the same rows: `python -m benchmarks.same_rows OLD NEW`."""

import sys
from pathlib import Path

import duckdb
import polars as pl
from polars.testing import assert_frame_equal

TOLERANCE = 1e-9
# These say how and when the rows were made.
_OF_RUNS = {"runs", "data_quality"}
# These hold numbers as JSON.
_JSON = {"parameters", "standard_errors"}


def published(folder: Path) -> dict[str, pl.DataFrame]:
    with duckdb.connect(folder / "published/stillhere.duckdb", read_only=True) as db:
        names = {name for (name,) in db.sql("SHOW TABLES").fetchall()} - _OF_RUNS
        return {name: _ordered(db.table(name).pl().drop("run_id", strict=False)) for name in names}


def _ordered(rows: pl.DataFrame) -> pl.DataFrame:
    numbers = r"-?\d[\d.]*(?:e[-+]?\d+)?"
    rows = rows.with_columns(
        pl.col(name).cast(pl.String).str.extract_all(numbers).cast(pl.List(pl.Float64))
        for name in _JSON.intersection(rows.columns)
    )
    plain = [name for name, kind in rows.schema.items() if not kind.is_nested()]
    return rows.sort(sorted(plain, key=lambda name: rows.schema[name].is_float()))


def show(old: Path, new: Path) -> bool:
    before, after, faults = published(old), published(new), []
    for name, rows in sorted(before.items()):
        try:
            found = after[name].select(rows.columns)
            assert_frame_equal(rows, found, rel_tol=0, abs_tol=TOLERANCE)
        except AssertionError as error:
            faults.append(f"{name} differs: {error}")
    count = sum(map(len, before.values()))
    print("\n".join(faults) or f"All {count:,} rows of {len(before)} tables agree to {TOLERANCE}.")
    return not faults


if __name__ == "__main__":
    sys.exit(not show(*map(Path, sys.argv[1:])))
