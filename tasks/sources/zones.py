"""The time zone that is written after a clock.

An offset or a name such as Europe/Paris means one thing. An abbreviation does not: CST is used in
Chicago, Havana and Shanghai. So one is taken only from a time zone that the settings name.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.settings.section import zone_names

# The name under which a source notes that its rows needed the university's time zone.
SITE_ZONE = "settings.timezone"
# Programs write a name on either side of an offset too, as in GMT+1300 (New Zealand Daylight Time).
_OFFSET = re.compile(
    r"[ ,(]*(?:(?i:utc|gmt) ?(?=[+-])|[A-Z]{2,5} ?\(?(?=[+-]\d\d:?\d\d)|(?=\+|-\d\d))"
    r"(?P<sign>[+-])(?P<hours>1[0-4]|0?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d/.:-])"
    r"(?:\).*| ?[(\[].*| [A-Z]{2,5}$)?"
)
_WORD = re.compile(r"[ ,(\[]*([A-Za-z][\w/+-]*)[)\]]?(.*)", re.DOTALL)
_IN_WORDS = re.compile(r"\b(?!local|on\b)[a-z]+ time\b", re.IGNORECASE)
_LOOKS_LIKE_A_ZONE = re.compile(
    r"(?!MON|TUE|WED|THU|FRI|SAT|SUN)([A-Z]{3,5}|[A-Z]T)([+-]\d+)?|\w\w+/[A-Za-z].*"
)
_UNIVERSAL = ("Z", "UT", "UTC", "GMT")


def take_zone(text: str) -> tuple[str | tzinfo | None, str]:
    """The offset or name of a zone that starts the text after a clock, and the rest of the text.

    The date may come after the clock too, or a remark, and neither is a zone.
    """
    if found := _OFFSET.match(text):
        size = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-size if found["sign"] == "-" else size), text[found.end() :]
    if not (found := _WORD.match(text)):
        return None, text
    word, rest = found.groups()
    if word[0].isupper() and _IN_WORDS.search(text):
        return text, "".join(re.findall(r" \d{4}$", rest))
    is_last = re.fullmatch(r"\W*(\d{4})?", rest)
    is_zone = (
        word.upper() in _UNIVERSAL
        or ("/" in word and word.lower() in zone_names())
        or (is_last and (_LOOKS_LIKE_A_ZONE.fullmatch(word) or word.lower() in _places()))
        or ((is_last or word.isupper()) and word.upper() in _all_abbreviations())
    )
    return (word, rest) if is_zone else (None, text)


def is_absolute(zone: str | tzinfo | None) -> bool:
    """Whether what `take_zone` found means the same under any settings."""
    return isinstance(zone, tzinfo) or "/" in (zone or "") or (zone or "").upper() in _UNIVERSAL


def offsets(
    zone: str | tzinfo, day: date, local_zones: Sequence[str], place: str
) -> tuple[int, int, int]:
    """A zone's offset as a day begins, the second at which that changes, and the offset after it.

    A clock time that comes twice is the earlier, and one that is skipped is an hour later.
    """
    rules = zone if isinstance(zone, tzinfo) else _named(zone, day.year, local_zones, place)
    midnight = datetime.combine(day, time(), rules)

    def offset(second: int) -> int:
        return int(
            ((midnight + timedelta(seconds=second)).utcoffset() or timedelta()).total_seconds()
        )

    change = bisect_left(range(86_400), True, key=lambda second: offset(second) != offset(0))
    return offset(0), change, offset(86_399)


def _named(name: str, year: int, local_zones: Sequence[str], place: str) -> tzinfo:
    short = name.upper()
    if short in _UNIVERSAL:
        return UTC
    for zone in local_zones:
        its = abbreviations(zone, year)
        if short in its:
            return timezone(its[short])
        # North Americans write ET for whichever of EST and EDT applies.
        if (
            short == f"{short[0]}T"
            and f"{short[0]}ST" in its
            and zone.startswith(("America", "US"))
        ):
            return ZoneInfo(zone)
    # A few abbreviations, such as EST and CET, are also the names of zones.
    is_abbreviation = short in _all_abbreviations()
    if name.lower() in zone_names() and not is_abbreviation:
        return ZoneInfo(zone_names()[name.lower()])
    # Any other word may have been typed, so it is not quoted.
    fault = "is not known"
    if is_abbreviation:
        fault = f"is {short}, an abbreviation that {' or '.join(local_zones)} does not use"
    raise DataError(
        f"{place}: the time zone after the time {fault}; write a name like America/Los_Angeles or "
        "an offset like -08:00 in its place, or set timezone to the zone that uses it."
    )


@cache
def abbreviations(zone: str, year: int) -> dict[str, timedelta]:
    """Those that a zone uses in a year, each with its offset."""
    times = [datetime(year, month, 15, tzinfo=ZoneInfo(zone)) for month in range(1, 13)]
    return {(each.tzname() or "").upper(): each.utcoffset() or timedelta() for each in times}


@cache
def _all_abbreviations() -> set[str]:
    # Any recent year will do.
    return {short for zone in zone_names().values() for short in abbreviations(zone, 2024)}


@cache
def _places() -> set[str]:
    """Such as auckland, pacific and eastern."""
    return {part for name in zone_names() for part in name.split("/")}
