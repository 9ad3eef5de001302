"""Pulling only the latest rows of a table that only grows, with an overlap for late ones."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from stillhere.tasks.ingest.memory import Cursor

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

PULLED = "pulled"
OVERLAP = timedelta(days=3)
# Unix times from 1973 on are above the first in seconds, and above the second in milliseconds.
_SECONDS, _MILLISECONDS = 10**8, 10**11


def resume_after(
    connection: sa.Connection,
    ids: sa.ColumnElement,
    times: sa.ColumnElement,
    last: Cursor | None,
    overlap_rows: int,
) -> int:
    """The id after which to read on, in a table whose ids rise.

    A write in flight at the last pull has a lower id than that pull's last row, and a database
    that was restored from a backup uses its ids again.
    """
    if not last or not isinstance(last.position, int):
        return 0
    # A plain min(id) would tempt the planner to walk the primary key from its start, in place of
    # the index on the time.
    lowest = sa.select(sa.func.min(ids + sa.literal_column("0")))
    first_new = connection.scalar(lowest.where(times > sa.literal(last.check, sa.BigInteger)))
    resume = last.position - overlap_rows
    return resume if first_new is None else min(resume, first_new - 1)


def latest_rows(
    intake: "Intake", connection: sa.Connection, query: sa.Select, times: sa.ColumnElement
) -> sa.Select:
    """What to pull of a source's one table that goes by time. It moves the cursor on."""
    before = intake.before.cursors.get(PULLED)
    intake.memory.cursors.pop(PULLED, None)
    latest, cursor = rows_since(connection, query, times, before, intake.today)
    intake.is_unpurged = bool(cursor and cursor.keeps_rows_of(before))
    intake.memory.is_only_copy |= bool(before) and not intake.is_unpurged
    if cursor:
        intake.memory.cursors[PULLED] = cursor
    return query if intake.replaces_history else latest


def rows_since(
    connection: sa.Connection,
    query: sa.Select,
    times: sa.ColumnElement,
    last: Cursor | None,
    today: date,
) -> tuple[sa.Select, Cursor | None]:
    """The query, less the rows that were older than the overlap at the last pull, and its cursor.

    Those are counted each time. If there are more than before, some came late, and all are pulled.
    """
    span = query.with_only_columns(sa.func.min(times), sa.func.max(times))
    oldest, newest = connection.execute(span).one()
    newest_day = _day_of(newest)
    if newest_day is None:
        return query, None

    def rows_before(day: date) -> int:
        counted = query.with_only_columns(sa.func.count(times))
        return connection.scalar(counted.where(times < _written_like(newest, day))) or 0

    next_day = min(newest_day, today) - OVERLAP
    first = (str(times), _day_of(oldest) or date.min)
    cursor = Cursor(position=next_day, check=rows_before(next_day), query=str(query), oldest=first)
    match last:
        case Cursor(position=date() as day, check=int(rows), query=cursor.query):
            left = rows_before(day)
            cursor = cursor.model_copy(update={"has_shrunk": left < rows})
            if left <= rows:
                query = query.where(times >= _written_like(newest, day))
    return query, cursor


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
