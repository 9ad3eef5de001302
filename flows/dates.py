"""The clock. Nothing below the flows reads it."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings import Settings

MAX_BACKFILL_DATES = 4_000


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def local_now(settings: Settings) -> datetime:
    return datetime.now(ZoneInfo(settings.timezone))


def today(settings: Settings) -> date:
    return local_now(settings).date()


def as_of_or_yesterday(settings: Settings, as_of: date | None) -> date:
    if as_of and as_of > today(settings):
        raise SettingsError(f"{as_of} is in the future; give a date up to {today(settings)}.")
    if as_of and as_of.year < 1990:
        raise SettingsError(f"{as_of} is before 1990; check the year.")
    return as_of or today(settings) - timedelta(days=1)


def backfill_dates(settings: Settings, first: date, last: date, every: int) -> list[date]:
    days = (as_of_or_yesterday(settings, last) - as_of_or_yesterday(settings, first)).days
    if days < 0:
        raise SettingsError(f"--from {first} is after --to {last}; swap the two.")
    if every < 1:
        raise SettingsError("--every must be 1 or more.")
    if days // every >= MAX_BACKFILL_DATES:
        raise SettingsError(f"That is over {MAX_BACKFILL_DATES:,} dates; backfill it in parts.")
    return [first + timedelta(days=offset) for offset in range(0, days + 1, every)]
