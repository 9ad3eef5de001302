"""Telling a feed that has stopped from a site that is quiet.

Only silence from everyone counts, since one course's volume halves on one day in seven. Each
silence is judged by the days before it, so later events never change the verdict on a feed's day.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import accumulate, count
from statistics import median_low

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.ingest import memory

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
SATURDAY = 5
USUAL_WEEKS = 4
PACE_DAYS = 3
# A live source would have seen this many users by now. The chance of none is about e^-10.
MISSED_USERS = 10
# One account, where this many are usual, is a monitor or an administrator and no sign of life.
CROWD = 20
# An export made by hand is often a few days old, and that is no fault.
EXPORT_GRACE = WEEK
# A log that starts with this many users at once has had its beginning cut off.
PURGED_USERS = 20
# One that starts with a serial number in this range may have. So may a feed whose ids are beyond
# it, as they are digests and tell nothing.
LATE_IDS = range(100, 2**40)

SCHEMA = {"source": pl.String, "kind": pl.String, "first_day": pl.Date, "last_day": pl.Date}
Span = tuple[date, date]


def find(ctx: Context) -> pl.DataFrame:
    rows, timetabled = [], ctx.db.connection.table("source_signals").pl()["source"]
    coverage = ctx.db.query("core/source_coverage", timezone=ctx.settings.timezone)
    for name, days, users, downloads in coverage.rows():
        # A source that has left the settings is still judged as what it was.
        nature = memory.recall(ctx.db, ctx.settings, name)
        if not nature.has_activity:
            continue
        is_feed = nature.continuous
        spans = None if is_feed else [(span["first"], span["last"]) for span in downloads or ()]
        seen = dict(zip(days or (), users or (), strict=True))
        # Retention may have deleted every event.
        first_id = ctx.db.query("core/first_id", source=name).item() or 1
        found = outages(seen, first_id, spans, has_timetable=name in timetabled)
        rows += [(name, *outage) for outage in found]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def outages(
    users: dict[date, int],
    first_id: int = 1,
    downloads: Sequence[Span] | None = None,
    *,
    has_timetable: bool = False,
) -> Iterator[tuple[str, date, date]]:
    """The kind, first day and last day of each outage, given the users seen on each day.

    `downloads` are the spans of a source that is exported by hand. Each covers all of its days.
    """
    logged, days = sorted(users), _live_days(users)
    if not days:
        yield "gap", date.min, date.max
        return
    if max(users[day] for day in logged[:2]) >= PURGED_USERS:
        yield "purge", date.min, logged[0] - DAY
    elif first_id in LATE_IDS or (first_id >= LATE_IDS.stop and downloads is None):
        yield "late start", date.min, logged[0] - DAY
    for day, resumed in zip(days, [*days[1:], date.max], strict=True):
        if resumed == day + DAY or any(a <= day and resumed <= b for a, b in downloads or ()):
            continue
        expected = _timetabled(users, day) if has_timetable else _expected(users, days[0], day)
        first = _first_implausible_day(expected, day)
        if first and downloads is not None:
            first = max(first, day + EXPORT_GRACE + DAY)
        if first and first < resumed:
            yield "gap", first, resumed if resumed == date.max else resumed - DAY


def _live_days(users: dict[date, int]) -> list[date]:
    live: list[date] = []
    for day, seen in sorted(users.items()):
        is_alone = seen == 1 and live and max(_expected(users, live[0], live[-1])) >= CROWD
        if seen and not is_alone:
            live.append(day)
    return live


def _expected(users: dict[date, int], first: date, last: date) -> list[int]:
    """The users that each of the seven days after `last` should have."""

    def seen(days: Iterator[date]) -> list[int]:
        return [users.get(day, 0) for day in days if day >= first]

    recent = seen(last - n * DAY for n in range(7) if (last - n * DAY).weekday() < SATURDAY)
    pace = min(recent[:PACE_DAYS]) if len(recent) >= PACE_DAYS else 0
    expected = []
    for day in (last + n * DAY for n in range(1, 8)):
        same_day = seen(day - n * WEEK for n in range(1, USUAL_WEEKS + 1)) or [0]
        usual = median_low(same_day) if len(same_day) > 1 else 0
        # The last few days speak for a term that has just begun, but not for its weekends.
        expected.append(max(usual, pace if day.weekday() < SATURDAY else min(pace, same_day[0])))
    return expected


def _timetabled(users: dict[date, int], last: date) -> list[int]:
    """The same for a signal such as attendance, which is idle on some weekdays and in breaks."""
    weeks = range(1, USUAL_WEEKS + 1)
    return [max(users.get(last + n * DAY - w * WEEK, 0) for w in weeks) for n in range(1, 8)]


def _first_implausible_day(expected: list[int], last: date) -> date | None:
    """The day by which silence after `last` has missed too many users, if it ever will."""
    if not any(expected):
        return None
    missed = accumulate(expected[n % 7] for n in count())
    return last + next(n for n, total in enumerate(missed, 1) if total >= MISSED_USERS) * DAY
