"""The date of an extract that has no column for it."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.sources.dates import Order, parse_times

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_DATE = re.compile(
    r"""(?<!\d)(?:
        (?:19|20)\d\d [-_. ] \d\d? [-_. ] \d\d?
      | \d\d? [-_. ] \d\d? [-_. ] 20\d\d
      | \d\d? [-_. ]? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* [-_. ]? 20\d\d
      | 20\d\d [01]\d [0-3]\d (?=(?:\d{4}|\d{6})?(?!\d))
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_AND_TIME = re.compile(r"\*[-_. T]?(?:[01]\d|2[0-3])(?:[-_.:h]?[0-5]\d){1,2}(?!\d)")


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


def without_moment(name: str) -> str:
    """Nor a time after the date, which most platforms put in a download's name."""
    return _AND_TIME.sub("*", without_date(name))


def date_of_version(
    intake: "Intake", name: str, content: str, seen: dict[str, Version], setting: date | None
) -> date:
    """The date of a file that gives none. `seen` is what earlier runs knew of each file.

    The setting dates the version that was there when it was made. Were it to date a file that
    has been overwritten since, later facts would seem to have been known all along.
    """
    last = seen.get(name)
    # A file that was only renamed, or is read again with other settings, keeps its date.
    for version in filter(None, (last, *seen.values())):
        if version.content == content and version.dates and setting in (None, version.setting):
            return max(version.dates)
    if not setting or (last and last.setting == setting):
        return intake.today - timedelta(days=1)
    if last and last.content == content and set(last.dates) - {setting} - intake.memory.retracted:
        intake.misread.add("extract_date")
    return setting


def is_revision(name: str, content: str, seen: dict[str, Version], setting: date | None) -> bool:
    """Whether an undated file was overwritten with content that only the night's run can date."""
    return (
        name in seen
        and all(version.content != content for version in seen.values())
        and setting in (None, seen[name].setting)
    )


def keep_up(unchanged: Version, changes: list[tuple[Version | None, Version]]) -> Version:
    """An undated file that holds part of a course moves on when the file with the rest changes.

    Otherwise its students would be missing from the new extract.
    """
    courses = set(unchanged.undated_courses)
    for before, now in changes:
        together = before and before.dates == unchanged.dates
        if together and not courses.isdisjoint(now.undated_courses):
            return unchanged.model_copy(update={"dates": now.dates})
    return unchanged
