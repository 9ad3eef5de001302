"""Snapshots as the arrays that the engagement fits take."""

from datetime import date
from typing import NamedTuple

import numpy as np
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

    Each of the snapshots must have rows in `rfd`, which is in the order of `rfd_features`.
    """
    calendar = db.query(
        "engagement/classes", snapshots=snapshots.select(SNAPSHOT).unique(), days=DAYS_AHEAD
    )
    rows = rfd.join(calendar, SNAPSHOT, how="semi", maintain_order="left")
    any_click, at_choice = rows.filter(ANY_CLICK), _by_snapshot(rows.remove(ANY_CLICK))
    everyone = _by_snapshot(any_click)
    day_lengths = any_click.unique(SNAPSHOT).select(*SNAPSHOT, "day_length")
    calendar = calendar.join(day_lengths, SNAPSHOT, maintain_order="left")
    found = []
    for course_id, as_of, module, *days in calendar.iter_rows():
        students = everyone[course_id, as_of]
        prior = priors.prior(module, as_of, horizon=students[2].max() or 1.0)
        chosen = at_choice.get((course_id, as_of))
        found.append(Class(course_id, as_of, students, chosen, prior, *days))
    return found, any_click.select(KEY)


def _by_snapshot(rfd: pl.DataFrame) -> dict[tuple[str, date], Array]:
    """One array is cut up, since a small step in polars adds up over hundreds of courses."""
    sizes = rfd.group_by(SNAPSHOT, maintain_order=True).len()
    parts = np.split(histories(rfd), sizes["len"].cum_sum().to_list(), axis=1)
    keys = sizes.select(SNAPSHOT).rows()
    return {key: part.copy() for key, part in zip(keys, parts[:-1], strict=True)}
