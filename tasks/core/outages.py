"""Telling a feed that has stopped from a site that is quiet.

Only silence from everyone counts, since one course's volume halves on one day in seven. Each
silence is judged by the days before it, so later data never changes the verdict on a day.
"""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from stillhere.tasks.context import Context

DAY = timedelta(days=1)
WINDOW_DAYS = 28
LEAST_DAYS = 3
# Even at the pace of its slowest days, a live source would have seen this many users by now.
# The chance of none is then about e^-10.
MISSED_USERS = 10
# For a source that has silent days in any case, and for an export made by hand.
QUIET_GRACE_DAYS = 14
EXPORT_GRACE_DAYS = 7
# A log has lost its beginning if it starts with this many users at once, or with a serial number
# in this range. Ids beyond it are digests.
PURGED_USERS = 20
PURGED_IDS = range(100, 2**40)

SCHEMA = {"source": pl.String, "kind": pl.String, "first_day": pl.Date, "last_day": pl.Date}


def find(ctx: Context) -> pl.DataFrame:
    rows = []
    first_ids = dict(ctx.db.query("core/first_event_ids").rows())
    source_days = ctx.db.connection.table("source_days").pl().sort("source", "date")
    for (name,), days in source_days.group_by("source", maintain_order=True):
        source = ctx.settings.sources.get(name)
        users = dict(days.select("date", "users").rows())
        continuous = source.continuous if source else True
        found = outages(users, continuous=continuous, first_id=first_ids.get(name, 1))
        rows += [(name, *outage) for outage in found]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def outages(
    users: dict[date, int], *, continuous: bool, first_id: int = 1
) -> Iterator[tuple[str, date, date]]:
    """The kind, first day and last day of each outage, given the users seen on each day."""
    days = sorted(users)
    starts_busy = max(users[day] for day in days[:2]) >= PURGED_USERS
    if continuous and (starts_busy or first_id in PURGED_IDS):
        yield "purge", date.min, days[0] - DAY
    # Users on each day so far. Outages are left out, or one would excuse the next.
    usual: list[int] = []
    for day, resumed in pairwise([*days, None]):
        assert day is not None
        usual.append(users[day])
        silent = math.inf if resumed is None else (resumed - day).days - 1
        if not silent:
            continue
        grace = _grace(usual) if continuous else _export_grace(usual, has_ended=bool(resumed))
        if silent > grace:
            yield "gap", day + (int(grace) + 1) * DAY, resumed - DAY if resumed else date.max
        if resumed:
            usual += [0] * int(min(silent, grace))


def _slow_day(usual: list[int]) -> float:
    return np.quantile(usual[-WINDOW_DAYS:], 0.1, method="lower") if len(usual) >= LEAST_DAYS else 0


def _grace(usual: list[int]) -> float:
    """How many silent days are still plausible."""
    if users := _slow_day(usual):
        return math.ceil(MISSED_USERS / users) - 1
    mostly_covered = np.count_nonzero(usual[-WINDOW_DAYS:]) >= WINDOW_DAYS / 2
    return QUIET_GRACE_DAYS if mostly_covered else math.inf


def _export_grace(usual: list[int], *, has_ended: bool) -> float:
    """An export covers all of its span. It is stale only if it ends long ago in a busy course."""
    if has_ended or not _slow_day(usual):
        return math.inf
    return max(EXPORT_GRACE_DAYS, _grace(usual))
