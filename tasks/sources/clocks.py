"""Times of day as people and programs write them: 14:30:05, 2.30 pm, 14h30, 1430 hrs or 9am."""

import polars as pl

from stillhere.tasks.sources.distinct import each_once
from stillhere.tasks.sources.spreadsheets import DAY_NUMBER

# It stands in a text where the clock was.
MARK = "\x1f"
_LONGEST = 100

_HOURS = r" ?(?:h|hrs?|hours|uhr)\b"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    rf"(?: ?(?P<half>[ap])(?:\.? ?m)?\b\.?|{_HOURS})?"
)
_ZONE = r" ?\+\d\d(?::?\d\d)?| ?z| \(?(?:utc|gmt).*| \D+"
# An offset west of Greenwich looks like the end of a session.
_WEST = r" ?-\d\d(?::?\d\d)?"
# Beside a date, figures are a clock if they look like this,
_PLAINLY_A_CLOCK = rf"t?\d\d?[:h]\d\d|(?:^| )\d\d?(?:\.?\d\d)?(?: ?[ap]\.? ?m\b|{_HOURS})"
# or if they come last. Finnish and Danish clocks have full stops.
_WHOLE_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|[ /.-]\d{4}|\d[-/.]\w+[-/.]\d\d|^\d{8})"
_COMES_LAST = [
    rf"(?i)^([^:]*\d,?) (\d\d?(?:\.\d\d){{1,2}}(?:{_ZONE}|{_WEST})?)$",
    rf"(?i)^([^:]*{_WHOLE_DATE},?)[ t](\d{{3,6}}(?:{_ZONE}|{_WEST})?)$",
]
# A time of day alone, or a session such as 9-10am. A workbook puts a time of day on its day 0.
_ALONE = (
    rf"(?i)^(?:1899-12-3[01][ t])?{_CLOCK}"
    rf"(?P<session> ?(?:[-–—]|to) ?{_CLOCK.replace('?P<', '?P<end_')})?(?P<zone>{_ZONE})?$"
)
_UNIX = r"^[0-9]{9,10}(?:\.[0-9]+)?$|^[0-9]{13}$"
_MIDNIGHT = r"[ T]00:00:00(\.0+)?$"


def split(texts: pl.Series) -> pl.DataFrame:
    """Take the clock out of each text. The `day_text` that is left is the same for many rows.

    `seconds` are from midnight, and null if the clock is impossible. A Unix time has only `unix`.
    In a text that `may_be_session`, such as 2024-04-01 09:00-10:00, the end looks like an offset.
    """
    return each_once(texts.cast(pl.String).to_frame("text"), _split)


def _split(texts: pl.DataFrame) -> pl.DataFrame:
    text, before = pl.col("text"), pl.col("before")
    plain = _without_noon(text.str.normalize("NFKC").str.strip_chars())
    plain = pl.when(text.str.len_chars() <= _LONGEST).then(plain)
    for pattern in _COMES_LAST:
        plain = plain.str.replace(pattern, f"${{1}}{MARK}${{2}}")
    hour, minute, second = (
        pl.col(part).cast(pl.Int32, strict=False).fill_null(0)
        for part in ("hour", "minute", "second")
    )
    half = pl.col("half").str.to_lowercase()
    hour_of_day = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    end_hour = pl.col("after").str.extract(r"^-(\d\d)(?::?\d\d)?$").cast(pl.Int32, strict=False)
    # Programs write seconds, or ISO's T.
    may_be_typed = pl.col("second").is_null() & pl.col("lead").is_in(["t", "T"]).not_()
    fraction = pl.col("day_number").str.slice(5).str.replace(",", ".").cast(float, strict=False)
    return (
        texts.lazy()
        .select(text=plain)
        .with_columns(
            before=text.str.replace(f"(?is)(?:{MARK}|{_PLAINLY_A_CLOCK}).*", ""),
            day_number=pl.when(text.str.contains(DAY_NUMBER)).then(text),
            # It may be in milliseconds, or have a fraction.
            unix=pl.when(text.str.contains(_UNIX)).then(text.str.head(10).str.strip_suffix(".")),
        )
        .with_columns(
            text.str.strip_prefix(before)
            .str.extract_groups(rf"(?is)^(?P<lead>[{MARK} t]?){_CLOCK}(?P<after>\D.*|)$")
            .struct.unnest()
        )
        .select(
            day_text=pl.when(pl.col("unix").is_null()).then(
                pl.coalesce(pl.col("day_number").str.head(5), before + MARK + pl.col("after"), text)
            ),
            seconds=pl.when(fraction.is_not_null())
            .then((86_400 * fraction).round().cast(pl.Int32))
            .when((hour < 24) & (minute < 60) & (second < 60))
            .then(3600 * hour_of_day + 60 * minute + second),
            unix=pl.col("unix").cast(pl.Int64),
            has_clock=pl.any_horizontal(
                pl.col("hour", "unix").is_not_null(), fraction > 0
            ).fill_null(False),
            may_be_session=(may_be_typed & (hour <= end_hour)).fill_null(False),
        )
        .collect()
    )


def on_day(times: pl.Series, days: pl.Series) -> pl.Series:
    """Each time, after its day if it is only a time of day. A session goes by its start."""
    text = _without_noon(pl.col("time"))
    # Five figures are a spreadsheet's number for a day.
    clock = pl.when(pl.col("day").is_not_null(), ~text.str.contains(r"^\d{5}\b")).then(text)
    hour, end = (pl.col(name).cast(pl.Int8, strict=False) for name in ("hour", "end_hour"))
    half = pl.coalesce("half", pl.when(hour % 12 <= end % 12).then("end_half"))
    # In 06:30:00-05:00 the end of a session would have had seconds too.
    is_offset = pl.col("second").is_not_null() & pl.col("session").str.contains(f"^{_WEST}$")
    joined = pl.format(
        "{} {}:{}:{}{}{}",
        pl.col("day").str.replace(_MIDNIGHT, ""),
        "hour",
        pl.col("minute").fill_null("00"),
        pl.col("second").fill_null("00"),
        (half + "m ").fill_null(""),
        pl.coalesce(pl.when(is_offset).then("session"), "zone", pl.lit("")),
    )
    return (
        pl.DataFrame({"time": times, "day": days})
        .with_columns(clock.str.extract_groups(_ALONE).struct.unnest())
        .select(pl.coalesce(joined, "time", "day"))
        .to_series()
    )


def _without_noon(text: pl.Expr) -> pl.Expr:
    return text.str.replace(r"(?i)(^|[ –—-])(12([:.]00)? ?)?(noon|midday)\b", "${1}12pm")
