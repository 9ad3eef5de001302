"""Columns of times as Unix seconds."""

from typing import Annotated
from zoneinfo import available_timezones

import polars as pl
from pydantic import AfterValidator, Field

from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.mapping import ASK_FOR_ORDER

_MIDNIGHT = r"[ T]00:00:00(\.0+)?$"
_HAS_CLOCK = r"(?i)\d[:h]\d|^\d{9}|12 ?a\.?m|[ t]0000"
_HALF = r"(?: ?(?P<{}>[ap])\.?(?: ?m\.?)?| ?(?:h|hrs?|hours|uhr))?"
# A time of day, or a session such as 9-10am. A workbook puts a time of day on its day 0.
_TIME_OF_DAY = (
    r"^(?:1899-12-3[01][ t])?(?P<hour>\d\d?)"
    r"(?:[:.h]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    + _HALF.format("half")
    + r"(?: ?(?:[-–—]|to) ?(?P<end>\d\d?)(?:[:.h]?\d\d){0,2}"
    + _HALF.format("end_half")
    + ")?$"
)


def _known_zone(name: str | None) -> str | None:
    if name not in available_timezones():
        raise ValueError(f"{name} is not a time zone; write one like Pacific/Auckland")
    return name


SourceZone = Annotated[
    str | None,
    AfterValidator(_known_zone),
    Field(description="The time zone of times that state none, if it is not the university's."),
]


def on_day(times: pl.Series, days: pl.Series) -> pl.Series:
    """Each time, after its day if it is only a time of day. A session goes by its start."""
    text = pl.col("time").str.to_lowercase().str.replace(r"(12 ?)?(noon|midday)", "12pm")
    # Five figures are a spreadsheet's number for a day.
    clock = pl.when(pl.col("day").is_not_null(), ~text.str.contains(r"^\d{5}\b")).then(text)
    hour, end = (pl.col(name).cast(pl.Int8, strict=False) for name in ("hour", "end"))
    half = pl.coalesce("half", pl.when(hour % 12 <= end % 12).then("end_half"))
    joined = pl.format(
        "{} {}:{}:{}{}",
        pl.col("day").str.replace(_MIDNIGHT, ""),
        "hour",
        pl.col("minute").fill_null("00"),
        pl.col("second").fill_null("00"),
        (half + "m").fill_null(""),
    )
    return (
        pl.DataFrame({"time": times, "day": days})
        .with_columns(clock=clock.str.extract_groups(_TIME_OF_DAY))
        .unnest("clock")
        .select(pl.coalesce(joined, "time", "day"))
        .to_series()
    )


def unix_seconds(
    texts: pl.DataFrame, file: str, order: Order | None, zone: str | None, university_zone: str
) -> pl.DataFrame:
    """Each column as Unix seconds, or null. A date with no time is that day at the university."""
    zone = zone or university_zone
    # Unix times also come in milliseconds, and with a fraction.
    texts = texts.select(pl.all().str.replace(r"^(\d{10})(\d{3}|\.\d+)$", "$1"))
    times = parse_times(texts, file, order=order, timezone=zone, remedy=ASK_FOR_ORDER)
    cells = pl.DataFrame({"text": pl.concat(texts.get_columns()), "time": times})
    time = pl.col("time")
    is_day = (time.dt.truncate("1d") == time) & ~pl.col("text").str.contains(_HAS_CLOCK)
    seconds = cells.select(
        pl.when(is_day).then(in_zone(time, university_zone)).otherwise(in_zone(time, zone))
    ).to_series()
    return pl.DataFrame(
        {
            name: seconds.slice(n * texts.height, texts.height)
            for n, name in enumerate(texts.columns)
        }
    )


def in_zone(clock: pl.Expr, zone: str) -> pl.Expr:
    """A wall-clock time as Unix seconds. One that daylight saving skips is an hour later."""
    readings = (
        time.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.epoch("s")
        for time in (clock, clock + pl.duration(hours=1))
    )
    return pl.coalesce(readings)
