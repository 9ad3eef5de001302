"""Dates and times as people and programs write them.

A column is read in one way throughout. Each way that could apply is tried, and the column as a
whole must tell them apart: 03/04/2024 alone is never guessed at. dateparser reads the dates that
name their month. It is not given those in figures, where it swaps day and month to make each fit.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Literal, get_args

import polars as pl
from dateparser.data import language_order
from dateparser.date import DateDataParser

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.spreadsheets import from_day_number, refuse_half_converted_dates

Order = Literal["day-first", "month-first", "year-first"]
# How well one reading of a column agrees with what else is known. Higher is better.
Evidence = Callable[[pl.Series], int]
Parts = tuple[int | None, int | None, int | None]

LANGUAGES = [code for code in language_order if len(code) == 2]

_CLOCK = (
    r"t?(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?: ?(?P<zone>(?:utc|gmt)?[+-]\d\d(?::?\d\d)?$|z$|utc\b|gmt\b))?"
)
_HOURS = r" ?(?:h|hrs?|hours|uhr)"
_WHOLE_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|[ /.-]\d{4}|\d[-/.]\w+[-/.]\d\d|^\d{8})"
# Clocks with no colon, each with the spelling that _CLOCK reads.
_OTHER_CLOCKS = {
    # Finnish and Danish clocks have full stops.
    r"(\d,? )(\d\d?)\.(\d\d)\.(\d\d)$": "$1$2:$3:$4",
    r"(\d,? )(\d\d?)\.(\d\d)$": "$1$2:$3",
    rf" (\d\d?)\.?(\d\d)(?:( ?[ap]\.? ?m\b)|{_HOURS}$)": " $1:$2$3",
    rf" (\d\d?)(?:( ?[ap]\.? ?m\b)|{_HOURS}$)": " $1:00$2",
    rf"({_WHOLE_DATE},?[ t])(\d\d)(\d\d)(\d\d)(z?)$": "$1$2:$3:$4$5",
    rf"({_WHOLE_DATE},?[ t])(\d\d?)(\d\d)(z?)$": "$1$2:$3$4",
    r" (12 ?)?(noon|midday)$": " 12:00",
}
_LONGEST = 80
# The language is told from dates with this many different wordings.
_WORDINGS = 24
_UNREADABLE: Parts = (None, None, None)
# Slips of the hand make up to one date in this many fit only the other order.
_SLIPS = 10


@dataclass(frozen=True)
class _Reading:
    order: Order
    times: pl.Series


def parse_times(
    texts: pl.Series | pl.DataFrame,
    place: str,
    *,
    order: Order | None = None,
    language: str | None = None,
    timezone: str = "UTC",
    latest: pl.Series | None = None,
    evidence: Sequence[Evidence] = (),
    remedy: str = "write them like 2024-03-31",
) -> pl.Series:
    """A column of wall-clock times, with null for what is none. Errors begin with `place`.

    A time that states its offset is moved to `timezone`. A date with no year is the last such day
    up to its row's `latest`. Where several readings suit the text equally, each piece of
    `evidence` in turn keeps those that suit it best.

    The columns of a frame are read as one, end to end, so that one may settle the order of day and
    month for the others.
    """
    columns = pl.DataFrame(texts).cast(pl.String).get_columns()
    for column in columns:
        refuse_half_converted_dates(column, place)
    cells = _split(pl.concat(columns)).with_columns(latest=pl.lit(latest, pl.Date))
    days = cells["day_text"].drop_nulls().unique().to_list()
    orders: Sequence[Order] = [order] if order else get_args(Order)
    readings: list[_Reading] = []
    tried: list[list[Parts]] = []
    for code in [language] if language else _languages(days):
        for each in orders:
            parts = [_parts(day, each, code) for day in days]
            if parts not in tried:
                tried.append(parts)
                readings.append(_Reading(each, _assemble(cells, days, parts, timezone)))
    return _choose(readings, evidence, place, remedy).alias(columns[0].name)


def _split(texts: pl.Series) -> pl.DataFrame:
    """Take the clock out of each text. What is left repeats, so it is parsed once for many rows."""
    text = pl.col("text")
    plain: pl.Expr = pl.when(text.str.len_chars() <= _LONGEST).then(
        text.str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    )
    for pattern, usual in _OTHER_CLOCKS.items():
        plain = plain.str.replace(pattern, usual)
    hour, minute, second = (
        pl.col(part).cast(pl.Int64, strict=False).fill_null(0)
        for part in ("hour", "minute", "second")
    )
    half, zone = pl.col("half"), pl.col("zone")
    hour_of_day = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    zone_hours, zone_minutes = (
        zone.str.extract(r"([0-9]{2}):?([0-9]{2})?", group).cast(pl.Int64).fill_null(0)
        for group in (1, 2)
    )
    return (
        pl.DataFrame({"text": texts})
        .select(text=plain)
        .with_columns(clock=text.str.extract_groups(_CLOCK))
        .unnest("clock")
        .select(
            day_text=pl.when(~text.str.contains(r"^(\d{5}([.,]\d+)?|\d{9,10})$")).then(
                text.str.replace(_CLOCK, " ")
            ),
            seconds=pl.when((hour < 24) & (minute < 60) & (second < 60)).then(
                3600 * hour_of_day + 60 * minute + second
            ),
            offset=(3600 * zone_hours + 60 * zone_minutes)
            * (1 - 2 * zone.str.contains("-").cast(int)),
            from_number=from_day_number(text),
            unix=text.str.extract(r"^([0-9]{9,10})$").cast(pl.Int64),
        )
    )


def _languages(days: Sequence[str]) -> Sequence[str | None]:
    """The languages that explain most of the dates that name their month."""
    wordings = {re.sub(r"[\W\d]", "", day): day for day in sorted(days) if _names_its_month(day)}
    sample = list(wordings.values())[:_WORDINGS]

    def explained(*codes: str) -> int:
        return sum(_by_name(day, "DMY", codes) != _UNREADABLE for day in sample)

    # Loading every language takes some seconds, which most files can be spared.
    for code in ("en", "fr"):
        if explained(code) == len(sample):
            return [code]
    if not explained(*LANGUAGES):
        return [None]
    scores = {code: explained(code) for code in LANGUAGES}
    best = [code for code in LANGUAGES if scores[code] == max(scores.values())]
    return ["en"] if "en" in best else best


def _names_its_month(text: str) -> bool:
    figures = re.findall(r"\d+", text)
    return 0 < len(figures) < 3 and len(figures[0]) <= 4 and any(map(str.isalpha, text))


def _parts(text: str, order: Order, language: str | None) -> Parts:
    """Year, month and day. The year may be missing."""
    if language and _names_its_month(text):
        year_first = order == "year-first" and not re.search(r"\d{4}", text)
        return _by_name(text, "YMD" if year_first else "DMY", (language,))
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if not 1 < len(numbers) <= 3 or max(map(len, numbers)) > 4:
        return _UNREADABLE
    if len(numbers[0]) == 4:
        order = "year-first"
    year = numbers.pop(0 if order == "year-first" else -1) if len(numbers) == 3 else None
    month, day = map(int, numbers[::-1] if order == "day-first" else numbers)
    if year is None:
        return None, month, day
    if len(year) == 2:
        return datetime.strptime(f"{int(year):02}", "%y").year, month, day
    return (int(year), month, day) if len(year) == 4 else _UNREADABLE


def _by_name(text: str, order: str, languages: tuple[str, ...]) -> Parts:
    has_year = len(re.findall(r"\d+", text)) > 1
    found = _parser(order if has_year else "DMY", languages).get_date_data(text).date_obj
    return (found.year if has_year else None, found.month, found.day) if found else _UNREADABLE


@cache
def _parser(order: str, languages: tuple[str, ...]) -> DateDataParser:
    settings = {
        "DATE_ORDER": order,
        "PARSERS": ["absolute-time"],
        "REQUIRE_PARTS": ["day", "month"],
        # A leap year, for the dates that have none.
        "RELATIVE_BASE": datetime(2000, 1, 1),
    }
    return DateDataParser(list(languages), settings=settings)


def _assemble(cells: pl.DataFrame, days: list[str], parts: list[Parts], timezone: str) -> pl.Series:
    table = pl.DataFrame(
        parts, dict.fromkeys(["year", "month", "day"], pl.Int32), orient="row"
    ).with_columns(day_text=pl.Series(days, dtype=pl.String))
    month, day, latest = pl.col("month"), pl.col("day"), pl.col("latest").dt
    past_latest = 100 * month + day > 100 * latest.month().cast(pl.Int32) + latest.day()
    year = pl.coalesce("year", latest.year() - past_latest.cast(pl.Int32))
    midnight = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    written = midnight.cast(pl.Datetime("us")) + pl.duration(seconds="seconds")
    instant = pl.coalesce(pl.from_epoch("unix"), written - pl.duration(seconds="offset"))
    local = instant.dt.replace_time_zone("UTC").dt.convert_time_zone(timezone)
    return (
        cells.join(table, on="day_text", how="left", maintain_order="left")
        .select(pl.coalesce(local.dt.replace_time_zone(None), written, "from_number"))
        .to_series()
    )


def _choose(
    readings: list[_Reading], evidence: Sequence[Evidence], place: str, remedy: str
) -> pl.Series:
    # Most dates such as 28/12/23 can be read year first too, which scatters them over decades.
    usual = [reading for reading in readings if reading.order != "year-first"]
    if usual:
        years = _years(_best(usual, pl.Series.count)[0])
        readings = usual + [
            reading
            for reading in readings
            if reading.order == "year-first" and (0 < _years(reading) < years or not years)
        ]
    best = _best(readings, pl.Series.count)
    for other in readings:
        if {best[0].order, other.order} == {"day-first", "month-first"}:
            _refuse_a_mixture(best[0].times, other.times, place)
    for agreement in evidence:
        best = _best(best, agreement)
    first = best[0]
    for other in best[1:]:
        for index in first.times.ne_missing(other.times).arg_true().head(1):
            one, another = first.times[index], other.times[index]
            if first.order == other.order:
                raise DataError(
                    f"{place} has month names that differ in meaning between languages; {remedy}."
                )
            example = f", as {one.date()} or {another.date()}" if one and another else ""
            raise DataError(
                f"{place} has dates that can be read {first.order} or {other.order}{example}; "
                f"{remedy}."
            )
    return first.times


def _best(readings: list[_Reading], agreement: Evidence) -> list[_Reading]:
    scores = [agreement(reading.times) for reading in readings]
    return [each for each, score in zip(readings, scores, strict=True) if score == max(scores)]


def _years(reading: _Reading) -> int:
    return reading.times.dt.year().drop_nulls().n_unique()


def _refuse_a_mixture(chosen: pl.Series, other: pl.Series, place: str) -> None:
    against = other.filter(chosen.is_null()).count()
    if against and _SLIPS * against > chosen.filter(other.is_null()).count():
        raise DataError(
            f"{place} has both day-first and month-first dates; write them all in one way."
        )
