"""Telling which courses' rows must be built again, by digests of what they are built from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from stillhere.tasks.warehouse import Warehouse

# Each course's digest.
Digests = dict[str, int]
COURSES_AT_ONCE = 1000


@dataclass
class Inputs:
    """The digests that each query under sql/core/inputs gave for the last build, and for this."""

    db: Warehouse
    old: dict[str, Digests]
    new: dict[str, Digests] = field(default_factory=dict)

    def changed(self, name: str, **given: Any) -> set[str]:
        """The courses that have come, gone or changed."""
        self.new[name] = dict(self.db.query(f"core/inputs/{name}", **given).rows())
        return {
            course_id for course_id, _ in self.old.get(name, {}).items() ^ self.new[name].items()
        }


def in_batches(course_ids: set[str]) -> list[set[str]]:
    """A whole build of years of courses at once would take gigabytes."""
    ordered = sorted(course_ids)
    return [set(ordered[n : n + COURSES_AT_ONCE]) for n in range(0, len(ordered), COURSES_AT_ONCE)]


def as_frame(course_ids: Iterable[str]) -> pl.DataFrame:
    return pl.DataFrame({"course_id": sorted(course_ids)}, {"course_id": pl.String})


def among(rows: pl.DataFrame, course_ids: Collection[str]) -> pl.DataFrame:
    return rows.filter(pl.col("course_id").is_in(list(course_ids)))
