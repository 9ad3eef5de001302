"""The ledger: which parts of each derived result are up to date.

A frame of `parts` has the result's key columns, and may have `inputs`: a digest, as text, of the
data that each part is made from, beyond the facts that a snapshot has anyway.
"""

from collections.abc import Callable
from datetime import date

import polars as pl

from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import digests, results
from stillhere.tasks.warehouse.database import Warehouse, quote
from stillhere.tasks.warehouse.results import Result


class Ledger:
    """One result's entries. They are written in the same transaction as its rows."""

    def __init__(self, db: Warehouse, result: Result, settings: Settings | None = None) -> None:
        self._db, self._result = db, result
        self._whose = {"result": result.name, "method": result.method(settings)}
        self._table = result.kept_in

    def with_inputs(self, parts: pl.DataFrame) -> pl.DataFrame:
        """The parts with their whole `inputs`, as `record` takes them."""
        own = pl.col("inputs").cast(pl.String) if "inputs" in parts.columns else None
        if self._result.key != digests.SNAPSHOT:
            return parts.with_columns(inputs=pl.lit("") if own is None else own)
        reads_all = any(each.reads_all_courses for each in self._result.lineage())
        facts = pl.lit(
            (digests.of_all_courses if reads_all else digests.of_course)(self._db, parts)
        )
        return parts.with_columns(inputs=facts if own is None else facts + "/" + own)

    def outdated(self, parts: pl.DataFrame) -> pl.DataFrame:
        """Those of the parts that were never made, or by another method or from other inputs."""
        return self.faults(parts).drop("fault")

    def faults(self, parts: pl.DataFrame) -> pl.DataFrame:
        """The same, each with its `fault`: missing, method or inputs."""
        parts = self.with_inputs(parts)
        entries = self._as_entries(parts).with_row_index("place")
        found = self._db.query("ledger/outdated", entries=entries, **self._whose)
        return parts[found["place"]].with_columns(found["fault"])

    def record(self, parts: pl.DataFrame, rows: pl.DataFrame | None = None) -> None:
        """Note that outdated parts have been made, and keep their rows if those are given."""
        if parts.is_empty():
            return
        if rows is not None:
            self._keep(parts, rows)
        self._db.execute("ledger/record", entries=self._as_entries(parts), **self._whose)

    def rows(self, parts: pl.DataFrame) -> pl.DataFrame:
        """The kept rows of parts that are up to date, in no order."""
        if key := self._result.key:
            return self._db.query("ledger/rows", table=self._table, wanted=parts.select(key))
        return self._db.connection.table(self._table).pl()

    def cached(
        self, parts: pl.DataFrame, compute: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> pl.DataFrame:
        """The rows of some parts. `compute` is given the outdated ones, and publishes nothing."""
        if parts.is_empty():
            return compute(parts)
        if not (missing := self.outdated(parts)).is_empty():
            self.record(missing, compute(missing))
        return self.rows(parts)

    def renew(self, parts: pl.DataFrame) -> pl.DataFrame:
        """Given every part that should exist, record them all. Gives the keys of those that have
        come, gone or changed, whose rows the caller must now replace."""
        entries = self._as_entries(self.with_inputs(parts))
        changed = self._db.query("ledger/renew", entries=entries, **self._whose)
        names = {"part": self._result.part, "day": self._result.day}
        return changed.rename({old: new for old, new in names.items() if new})[
            self._result.key or ["part"]
        ]

    def drop(self, parts: pl.DataFrame) -> None:
        """Delete the entries of some parts, but not any rows that are kept for them."""
        entries = self._as_entries(parts.with_columns(inputs=None)).drop("inputs")
        self._db.delete("ledger", entries.with_columns(result=pl.lit(self._result.name)))

    def is_empty(self) -> bool:
        """Whether no part at all was made by today's method."""
        return self._db.query("ledger/any_current", **self._whose).is_empty()

    def _keep(self, parts: pl.DataFrame, rows: pl.DataFrame) -> None:
        db, key = self._db, self._result.key
        if key and not self.is_empty():
            db.replace(self._table, rows, parts.select(key))
            return
        db.delete("ledger", pl.DataFrame({"result": self._result.name}))
        if self._result.table:
            db.refill(self._table, rows)
        else:
            # Another method may have given other columns.
            db.run(f"CREATE OR REPLACE TABLE {quote(self._table)} AS FROM given", given=rows)

    def _as_entries(self, parts: pl.DataFrame) -> pl.DataFrame:
        part, day = self._result.part, self._result.day
        return parts.select(
            pl.col("inputs").cast(pl.String),
            part=pl.col(part).cast(pl.String) if part else pl.lit(""),
            day=pl.col(day) if day else pl.lit(None, pl.Date),
        )


def whole(inputs: str) -> pl.DataFrame:
    """The one part of a result that has no key."""
    return pl.DataFrame({"inputs": [inputs]})


def outdate(db: Warehouse, *of: Result) -> None:
    """Have these results, and all that derive from them, made again when next asked for."""
    names = [each.name for each in results.ALL if set(of) & set(each.lineage())]
    db.execute("ledger/outdate", results=names)


def let_stand(db: Warehouse, of: list[Result], old: list[str], new: list[str]) -> None:
    """Have the parts that were made from `old` inputs count as made from the `new` ones."""
    changes = pl.DataFrame({"old": old, "new": new})
    db.execute("ledger/let_stand", changes=changes, results=[each.name for each in of])


def drop_spent(db: Warehouse, as_of: date) -> None:
    """Delete the kept rows that no later night will ask for."""
    dated = [each for each in results.ALL if each.part == "course_id"]
    spendable = {each.name: each for each in [*dated, results.DEADLINE_MODEL]}
    tables = [(name, each.kept_in) for name, each in spendable.items()]
    kept = pl.DataFrame(tables, ["result", "kept_in"], orient="row")
    for (name,), parts in db.query("ledger/drop_spent", kept=kept, as_of=as_of).group_by("result"):
        db.delete(dict(tables)[name], parts.select(spendable[name].key))
