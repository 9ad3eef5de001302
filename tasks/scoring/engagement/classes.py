"""Snapshots as the arrays that the engagement fits take."""

from datetime import date
from typing import NamedTuple

import polars as pl

from stillhere.tasks.features.measures import KEY
from stillhere.tasks.features.rfd import ANY_CLICK, histories
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.priors import Prior
from stillhere.tasks.scoring.engagement.priors import Priors
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.digests import SNAPSHOT

DAYS_AHEAD = 14


class Class(NamedTuple):
    """A course's students on a date, those who have withdrawn included. It names none."""

    course_id: str
    as_of: date
    histories: Array
    # Under the recipe and threshold that the grid chose, if a course had finished to choose on.
    chosen: Array | None
    prior: Prior
    teaching_days: int
    days_ahead: int
    day_length: float


def classes(
    db: Warehouse, snapshots: pl.DataFrame, rfd: pl.DataFrame, priors: Priors
) -> tuple[list[Class], pl.DataFrame]:
    """The classes in order of course and date, and the keys of their students in the same order.

    Each of the snapshots must have rows in `rfd`.
    """
    parts = rfd.with_columns(any_click=ANY_CLICK).partition_by(*SNAPSHOT, "any_click", as_dict=True)
    calendar = db.query(
        "engagement/classes", snapshots=snapshots.select(SNAPSHOT).unique(), days=DAYS_AHEAD
    )
    found, keys = [], [rfd.clear().select(KEY)]
    for course_id, as_of, module, teaching_days, days_ahead in calendar.iter_rows():
        rows, chosen = parts[course_id, as_of, True], parts.get((course_id, as_of, False))
        students = histories(rows)
        keys.append(rows[KEY])
        found.append(
            Class(
                course_id,
                as_of,
                students,
                None if chosen is None else histories(chosen),
                priors.prior(module, as_of, horizon=students[2].max() or 1.0),
                teaching_days,
                days_ahead,
                rows["day_length"][0],
            )
        )
    return found, pl.concat(keys, rechunk=True)
