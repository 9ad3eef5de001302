"""The date of an extract that has no column for it."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

import polars as pl

from stillhere.tasks.sources.dates import Order, parse_times

# In a source's memory: for each course, the last day on which its undated file was saved unchanged.
CONFIRMED = "confirmed"

_DATE = re.compile(
    r"""(?<!\d)(?:
        (?:19|20)\d\d [-_. ] \d\d? [-_. ] \d\d?
      | \d\d? [-_. ] \d\d? [-_. ] 20\d\d
      | \d\d? [-_. ]? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* [-_. ]? 20\d\d
      | 20\d\d [01]\d [0-3]\d (?=(?:\d{4}|\d{6})?(?!\d))
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def date_in_name(name: str, order: Order | None) -> date | None:
    """The last date in a file's name."""
    found = _DATE.findall(name)
    if not found:
        return None
    with suppress(ValueError):
        return date.fromisoformat(found[-1])
    days = parse_times(pl.Series(found), f"The name of {name}", order=order).drop_nulls()
    return days[-1].date() if len(days) else None


def without_date(name: str) -> str:
    return _DATE.sub("*", name)


def date_of_version(
    name: str, digest: str, seen: dict[str, Any], setting: date | None, today: date
) -> date:
    """The date of a file that gives none. `seen` is what earlier runs knew of each file.

    The setting dates the version that was there when it was made. Were it to date a file that
    has been overwritten since, later facts would seem to have been known all along.
    """
    last, stated = seen.get(name), setting and setting.isoformat()
    # A file that was only renamed, or is read again with other settings, keeps its date.
    for version in filter(None, (last, *seen.values())):
        if (
            version["digest"] == digest
            and version["dates"]
            and stated in (None, version["setting"])
        ):
            return date.fromisoformat(max(version["dates"]))
    if setting and (not last or last["setting"] != stated):
        return setting
    return today - timedelta(days=1)


def is_revision(name: str, digest: str, seen: dict[str, Any], setting: date | None) -> bool:
    """Whether an undated file was overwritten with content that only the night's run can date."""
    last = seen.get(name)
    return (
        last is not None
        and all(version["digest"] != digest for version in seen.values())
        and (setting is None or last["setting"] == setting.isoformat())
    )


def keep_up(
    unchanged: dict[str, Any], changes: list[tuple[dict[str, Any] | None, dict[str, Any]]]
) -> dict[str, Any]:
    """An undated file that holds part of a course moves on when the file with the rest changes.

    Otherwise its students would be missing from the new extract.
    """
    courses = set(unchanged["undated_courses"])
    for before, now in changes:
        together = before and before["dates"] == unchanged["dates"]
        if together and not courses.isdisjoint(now["undated_courses"]):
            return unchanged | {"dates": now["dates"]}
    return unchanged
