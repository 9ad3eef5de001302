"""Dates as people and programs write them, with or without a time of day.

A column is read in one way throughout. Each way that could apply is tried, and the column as a
whole must tell them apart: 03/04/2024 alone is never guessed at. dateparser reads the dates that
name their month. It is not given those in figures, where it swaps day and month to make each fit.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from typing import Literal, get_args
from zoneinfo import ZoneInfo

import polars as pl
from dateparser.data import language_order
from dateparser.date import DateDataParser

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources import clocks, zones
from stillhere.tasks.sources.spreadsheets import from_day_number, refuse_half_converted_dates

Order = Literal["day-first", "month-first", "year-first"]
# How well one reading of a column agrees with what else is known. Higher is better.
Evidence = Callable[[pl.Series], int]
Parts = tuple[int | None, int | None, int | None]

LANGUAGES = [code for code in language_order if len(code) == 2]

# The language is told from dates with this many different wordings.
_WORDINGS = 24
_UNREADABLE: Parts = (None, None, None)
# Slips of the hand make up to one date in this many fit only the other order.
_SLIPS = 10
_KEY = ["column", "day_text", "latest"]


@dataclass(frozen=True)
class _Reading:
    order: Order
    # One for each of the different days in the text.
    dates: pl.Series


def parse_times(
    texts: pl.Series | pl.DataFrame,
    place: str,
    *,
    rows: pl.Series | None = None,
    order: Order | None = None,
    language: str | None = None,
    timezone: str = "UTC",
    latest: pl.Series | None = None,
    evidence: Sequence[Evidence] = (),
    remedy: str = "write them like 2024-03-31",
) -> pl.Series:
    """A column of wall-clock times, with null for what is none. Errors begin with `place`.

    A time that states its zone is moved to `timezone`. A date with no year is the last such day
    up to its row's `latest`. Where several readings suit the text equally, each piece of
    `evidence` in turn keeps those that suit it best.

    The columns of a frame are read as one, end to end, so that one may settle the order of day and
    month for the others.
    """
    frame = pl.DataFrame(texts)
    cells = cells_of(frame, rows, latest)
    days = Days(cells.lazy(), place, [timezone])

    def by_days(agreement: Evidence) -> Evidence:
        return lambda dates: agreement(wall_clock(cells, days.table(dates), timezone)["time"])

    table = days.read(order, remedy, language, [*map(by_days, evidence)])
    return wall_clock(cells, table, timezone)["time"].alias(frame.columns[0])


def has_instants(texts: pl.DataFrame) -> bool:
    """Whether any is a Unix time or states its zone, so that its day depends on the reader's."""
    cells = clocks.split(pl.concat(texts.cast(pl.String).get_columns()).unique())
    ends = (text.partition(clocks.MARK)[2] for text in cells["day_text"].drop_nulls().unique())
    return cells["unix"].count() > 0 or any(zones.take_zone(end)[0] for end in ends)


def cells_of(
    texts: pl.DataFrame, rows: pl.Series | None, latest: pl.Series | None = None
) -> pl.DataFrame:
    """The columns end to end, with each text's clock taken out, and the number of its row."""
    return pl.concat(
        clocks.split(column).with_columns(
            column=pl.lit(place, pl.UInt8),
            row=pl.lit(rows, pl.Int64),
            latest=pl.lit(latest, pl.Date),
        )
        for place, column in enumerate(texts)
    )


class Days:
    """The different days among a whole file's cells. They are few, however many rows it has."""

    def __init__(self, cells: pl.LazyFrame, place: str, local_zones: Sequence[str]) -> None:
        self._place = place
        self._local_zones = local_zones
        self._days = (
            cells.drop_nulls(["day_text", "seconds"])
            .group_by(_KEY, maintain_order=True)
            .agg(pl.min("row"), pl.any("may_be_session"), rows=pl.len())
            .collect(engine="streaming")
        )
        self._texts, self._zones = [], []
        for text in self._days["day_text"]:
            before, _, after = text.partition(clocks.MARK)
            zone, rest = zones.take_zone(after)
            self._texts.append(f"{before} {rest}".strip().lower())
            self._zones.append(zone)

    def named_zones(self) -> set[str]:
        """Such as europe/paris."""
        return {zone.lower() for zone in self._zones if isinstance(zone, str) and "/" in zone}

    def read(
        self,
        order: Order | None,
        remedy: str,
        language: str | None = None,
        evidence: Sequence[Evidence] = (),
    ) -> pl.DataFrame:
        """The `table` of the one way in which the days can be read."""
        days = self._days.with_columns(text=pl.Series(self._texts, dtype=pl.String))
        for column in days.partition_by("column"):
            refuse_half_converted_dates(column["text"], column["rows"], self._place)
        orders: Sequence[Order] = [order] if order else get_args(Order)
        readings: list[_Reading] = []
        tried: list[dict[str, Parts]] = []
        for code in [language] if language else _languages(self._texts):
            for each in orders:
                parts = {text: _parts(text, each, code) for text in set(self._texts)}
                if parts not in tried:
                    tried.append(parts)
                    readings.append(_Reading(each, _dates(days, [*map(parts.get, self._texts)])))
        return self.table(_choose(readings, days["rows"], evidence, self._place, remedy))

    def table(self, dates: pl.Series) -> pl.DataFrame:
        """Each day with its date, and the offsets of any zone that it states."""
        offsets = [
            self._offsets(zone, day, row, may_be_session) if zone and day else (None,) * 3
            for zone, day, row, may_be_session in zip(
                self._zones, dates, self._days["row"], self._days["may_be_session"], strict=True
            )
        ]
        columns = dict.fromkeys(["offset", "changes_at", "later_offset"], pl.Int32)
        days = self._days.select(
            *_KEY,
            midnight=dates.cast(pl.Datetime("us")),
            is_absolute=pl.Series(map(zones.is_absolute, self._zones), dtype=pl.Boolean),
        )
        return days.hstack(pl.DataFrame(offsets, columns, orient="row"))

    def _offsets(
        self, zone: str | tzinfo, day: date, row: int | None, may_be_session: bool
    ) -> tuple[int, int, int]:
        place = f"{self._place}, row {row}" if row else self._place
        stated = zones.offsets(zone, day, self._local_zones, place)
        if may_be_session:
            first, _, last = zones.offsets(ZoneInfo(self._local_zones[0]), day, [], place)
            # At the local offset, both readings are the same time.
            if stated[0] not in (first, last):
                raise DataError(
                    f"{place}: a time like 09:00-10:00 may be a session or have an offset from "
                    "UTC; write only a session's start, or write seconds before an offset."
                )
        return stated


def wall_clock(cells: pl.DataFrame, days: pl.DataFrame, timezone: str) -> pl.DataFrame:
    """Each cell's `time` in a zone, given the table of its file's days.

    An instant is a Unix time or has a zone. It is absolute unless that is an abbreviation.
    """
    seconds = pl.col("seconds")
    written = pl.col("midnight") + pl.duration(seconds=seconds)
    offset = pl.when(seconds < pl.col("changes_at")).then("offset").otherwise("later_offset")
    instant = pl.coalesce(pl.from_epoch("unix"), written - pl.duration(seconds=offset))
    local = instant.dt.replace_time_zone("UTC").dt.convert_time_zone(timezone)
    return (
        cells.select(*_KEY, "seconds", "unix")
        .join(days, on=_KEY, how="left", nulls_equal=True, maintain_order="left")
        .select(
            time=pl.coalesce(local.dt.replace_time_zone(None), written),
            is_instant=instant.is_not_null(),
            is_absolute=pl.coalesce("is_absolute", pl.col("unix").is_not_null()),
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


@lru_cache(maxsize=20_000)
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


def _dates(days: pl.DataFrame, parts: list[Parts | None]) -> pl.Series:
    table = pl.DataFrame(parts, dict.fromkeys(["year", "month", "day"], pl.Int32), orient="row")
    month, day, latest = pl.col("month"), pl.col("day"), pl.col("latest").dt
    past_latest = 100 * month + day > 100 * latest.month().cast(pl.Int32) + latest.day()
    year = pl.coalesce("year", latest.year() - past_latest.cast(pl.Int32))
    # Python has no year 0, which is what some databases write for no date.
    written = pl.when(year > 0).then(pl.format("{}-{}-{}", year, month, day))
    dates = written.str.to_date("%Y-%m-%d", strict=False)
    numbered = from_day_number(pl.col("text")).dt.date()
    return days.hstack(table).select(pl.coalesce(dates, numbered)).to_series()


def _choose(
    readings: list[_Reading], rows: pl.Series, evidence: Sequence[Evidence], place: str, remedy: str
) -> pl.Series:
    def readable(dates: pl.Series) -> int:
        return int(rows.filter(dates.is_not_null()).sum())

    def only_in(one: _Reading, other: _Reading) -> int:
        return int(rows.filter(one.dates.is_not_null() & other.dates.is_null()).sum())

    # Most dates such as 28/12/23 can be read year first too, which scatters them over decades.
    usual = [reading for reading in readings if reading.order != "year-first"]
    if usual:
        years = _years(_best(usual, readable)[0])
        readings = usual + [
            reading
            for reading in readings
            if reading.order == "year-first" and (0 < _years(reading) < years or not years)
        ]
    best = _best(readings, readable)
    for other in readings:
        is_opposite = {best[0].order, other.order} == {"day-first", "month-first"}
        if is_opposite and _SLIPS * only_in(other, best[0]) > only_in(best[0], other):
            raise DataError(
                f"{place} has both day-first and month-first dates; write them all in one way."
            )
    for agreement in evidence:
        best = _best(best, agreement)
    first = best[0]
    for other in best[1:]:
        for index in first.dates.ne_missing(other.dates).arg_true().head(1):
            one, another = first.dates[index], other.dates[index]
            if first.order == other.order:
                raise DataError(
                    f"{place} has month names that differ in meaning between languages; {remedy}."
                )
            example = f", as {one} or {another}" if one and another else ""
            raise DataError(
                f"{place} has dates that can be read {first.order} or {other.order}{example}; "
                f"{remedy}."
            )
    return first.dates


def _best(readings: list[_Reading], agreement: Evidence) -> list[_Reading]:
    if len(readings) == 1:
        return readings
    scores = [agreement(reading.dates) for reading in readings]
    return [each for each, score in zip(readings, scores, strict=True) if score == max(scores)]


def _years(reading: _Reading) -> int:
    return reading.dates.dt.year().drop_nulls().n_unique()
