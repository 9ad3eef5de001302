"""The damage that a spreadsheet does to a file that is opened in it and saved again."""

import polars as pl

from stillhere.tasks.base.errors import DataError

ROUNDED = (
    "a spreadsheet has rounded the id or grouped its digits; "
    "export it again with the column as text"
)
_EPOCH = pl.datetime(1899, 12, 30)
# Excel's numbers for the days from 1982 to 2091.
DAY_NUMBER = r"^([3-6][0-9]{4}(?:[.,][0-9]+)?)$"
_YEAR_FIRST = r"^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"
_YEAR_LAST = r"^([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?[0-9]{2}"


def plain_id(text: pl.Expr) -> pl.Expr:
    """An id without what a spreadsheet adds: ="007" or '007 to keep zeros, and 7.0 for 7."""
    return text.str.replace(r"""^(?:="(.+)"|'(\d+)|(\d+)[.,]00?)$""", "$1$2$3")


def is_rounded(text: pl.Expr) -> pl.Expr:
    """Whether a spreadsheet has turned a long id into something like 1.23E+11 or 7,100,101."""
    return text.str.contains(r"^(\d([.,]\d+)?[eE]\+\d+|\d{1,3}(,\d{3})+)$")


def from_day_number(text: pl.Expr) -> pl.Expr:
    days = text.str.extract(DAY_NUMBER).str.replace(",", ".").cast(pl.Float64)
    return _EPOCH + pl.duration(seconds=(days * 86_400).round())


def swap_back(texts: pl.Series) -> pl.Series | None:
    """The column with day and month exchanged in each date that a spreadsheet has converted.

    None if there is no such date, or if one of them cannot have been swapped.
    """
    converted = _converted(texts)
    year, month, day = (converted.str.extract(_YEAR_FIRST, group) for group in (1, 2, 3))
    if (day.cast(int) > 12).any() or not (day != month).any():
        return None
    # Without its hyphens, a date that was put back does not look converted.
    clock = converted.str.replace(_YEAR_FIRST, "")
    return (year + day.str.zfill(2) + month.str.zfill(2) + clock).fill_null(texts)


def is_half_converted(texts: pl.Series, rows: pl.Series | int = 1) -> bool:
    """Whether the dates up to the 12th of each month were converted, and the rest left as text.

    A spreadsheet that expects the other order of day and month does that, and swaps the former.
    Each text may stand for several `rows`.
    """
    one, other = (texts.str.extract(_YEAR_LAST, group).cast(int) for group in (1, 2))
    past_the_12th = (one > 12) | (other > 12)
    # A few rows may have been typed in since.
    past, all_as_text = (
        (past_the_12th.cast(int) * rows).sum(),
        (past_the_12th.is_not_null().cast(int) * rows).sum(),
    )
    return 10 * past > 9 * all_as_text and swap_back(texts) is not None


def refuse_half_converted_dates(texts: pl.Series, rows: pl.Series, place: str) -> None:
    if is_half_converted(texts, rows):
        raise DataError(
            f"{place} has some dates as text and others, all up to the 12th, converted by a "
            "spreadsheet, which may have swapped day and month; export the file again, and do not "
            "save it from a spreadsheet."
        )


def _converted(texts: pl.Series) -> pl.Series:
    text = pl.first()
    written = from_day_number(text).dt.to_string("%Y-%m-%d %H:%M:%S")
    return texts.to_frame().select(pl.coalesce(written, text)).to_series()
