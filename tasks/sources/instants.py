"""Columns of times as Unix seconds."""

from typing import Annotated
from zoneinfo import available_timezones

import polars as pl
from pydantic import AfterValidator, Field

from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.mapping import ASK_FOR_ORDER


def _known_zone(name: str | None) -> str | None:
    if name not in available_timezones():
        raise ValueError(f"{name} is not a time zone; write one like Pacific/Auckland")
    return name


SourceZone = Annotated[
    str | None,
    AfterValidator(_known_zone),
    Field(description="The time zone of times that state none, if it is not the university's."),
]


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
    is_day = (time.dt.truncate("1d") == time) & ~pl.col("text").str.contains(r"\d[:h]\d|^\d{9}")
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
