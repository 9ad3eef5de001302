"""Pulling only the latest rows of a table that grows with time."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

OVERLAP = timedelta(days=3)
# Unix times from 1973 on are above the first in seconds, and above the second in milliseconds.
_SECONDS, _MILLISECONDS = 10**8, 10**11


def latest_rows(
    connection: sa.Connection,
    query: sa.Select,
    times: sa.ColumnElement,
    memory: dict[str, Any],
    today: date,
) -> sa.Select:
    """The query, less the rows that were older than the overlap at the last pull.

    Those are counted each time. If there are more than before, some came late, and all are pulled.
    """
    newest = connection.scalar(query.with_only_columns(sa.func.max(times)))
    last = memory.pop("pulled", None)
    newest_day = _day_of(newest)
    if newest_day is None:
        return query

    def rows_before(day: date) -> int:
        counted = query.with_only_columns(sa.func.count(times))
        return connection.scalar(counted.where(times < _written_like(newest, day))) or 0

    next_day = min(newest_day, today) - OVERLAP
    memory["pulled"] = {"query": str(query), "day": str(next_day), "rows": rows_before(next_day)}
    if not last or last["query"] != str(query):
        return query
    day = date.fromisoformat(last["day"])
    return (
        query
        if rows_before(day) > last["rows"]
        else query.where(times >= _written_like(newest, day))
    )


def _day_of(value: Any) -> date | None:
    """The day of a time, if times of its type sort in order."""
    if isinstance(value, int | float | Decimal) and _SECONDS < value < 100 * _MILLISECONDS:
        seconds = value / 1000 if value > _MILLISECONDS else value
        return datetime.fromtimestamp(min(int(seconds), 2**32), UTC).date()
    try:
        return datetime.strptime(str(value)[:10], "%Y-%m-%d").date()
    except ValueError:
        return None


def _written_like(value: Any, day: date) -> date | str | int:
    if isinstance(value, date):
        return day
    if isinstance(value, str):
        return day.isoformat()
    seconds = int(datetime.combine(day, time(), UTC).timestamp())
    return seconds * 1000 if value > _MILLISECONDS else seconds
