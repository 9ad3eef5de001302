"""Local days, numbered from 1970 as polars numbers its dates, and the Unix seconds within them."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

TIMEZONE = "Pacific/Auckland"
HOUR = 3600
DAY = 24 * HOUR
NEVER = 10**6  # A day after every other.

_EPOCH = date(1970, 1, 1)


def day_number(day: date) -> int:
    """The number of a date."""
    return (day - _EPOCH).days


def day_date(number: int) -> date:
    """The date of a number."""
    return _EPOCH + timedelta(number)


def midnight(day: int) -> int:
    """The first second of a local day. Two days a year are not 24 hours long."""
    return int((datetime(1970, 1, 1, tzinfo=ZoneInfo(TIMEZONE)) + timedelta(day)).timestamp())


def moment(day: pl.Expr, seconds: pl.Expr | int = 0) -> pl.Expr:
    """The Unix time so many seconds into each local day."""
    local = day.cast(pl.Int32).cast(pl.Date).cast(pl.Datetime("ms")).dt.replace_time_zone(TIMEZONE)
    return local.dt.epoch("s") + seconds
