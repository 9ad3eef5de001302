"""The report's times, read with the help of the course's dates and the order of the rows."""

from datetime import date, timedelta

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.mapping import ASK_FOR_ORDER
from stillhere.tasks.sources.spreadsheets import is_half_converted, swap_back

# People look in for some weeks before a course starts and after it ends.
MARGIN = timedelta(days=45)
_YEAR = timedelta(days=365)


def read_times(
    rows: pl.DataFrame,
    file: str,
    settings: Settings,
    today: date,
    *,
    order: Order | None,
    language: str | None,
    timezone: str,
) -> tuple[pl.Series, bool]:
    """Each row's time on the downloader's clock, or null, and whether the dates had no year."""
    start, end = _course_dates(rows["course_id"], settings)
    # Where there is no year, the dates fall in the twelve months that end soon after the course.
    latest = pl.select(
        pl.when(pl.lit(end) - start < _YEAR).then(
            pl.min_horizontal(pl.lit(end) + MARGIN, pl.lit(start) + _YEAR - timedelta(days=1))
        )
    ).to_series()

    def not_in_the_future(times: pl.Series) -> int:
        return int((times.dt.date() <= today + timedelta(days=1)).sum())

    def near_the_course(times: pl.Series) -> int:
        return int(times.dt.date().is_between(start - MARGIN, end + MARGIN).sum())

    def newest_first(times: pl.Series) -> int:
        return times.drop_nulls().is_sorted(descending=True)

    def read(texts: pl.Series, latest: pl.Series | None = None) -> pl.Series:
        return parse_times(
            texts,
            file,
            rows=rows["row"],
            order=order,
            language=language,
            timezone=timezone,
            latest=latest,
            evidence=[not_in_the_future, near_the_course, newest_first],
            remedy=ASK_FOR_ORDER + " (or language, for the names of months)",
        )

    texts = rows["time"]
    if (unswapped := swap_back(texts)) is not None:
        # A spreadsheet may have swapped day and month. That is undone only if the rows then fall
        # in order and near the course.
        mended = read(unswapped)
        fits = newest_first(mended.dt.date()) and 2 * near_the_course(mended) > mended.count()
        if fits and (is_half_converted(texts) or _is_scattered(read(texts))):
            return mended, False
    times = read(texts)
    if 2 * times.count() >= len(times):
        return times, False
    if latest.count():
        times = read(texts, latest.fill_null(strategy="max"))
        return _count_back_the_years(times, end - start), True
    if read(texts, pl.repeat(today, len(times), eager=True)).count() > times.count():
        raise SettingsError(
            f"The dates in {file} have no year; give the course a start and an end, under a year "
            "apart, in its [courses.ID] table."
        )
    return times, False


def _is_scattered(times: pl.Series) -> bool:
    """Whether these look like a few days of one month, turned into one day of several months."""
    return times.dt.day().drop_nulls().n_unique() == 1 and times.dt.month().n_unique() > 3


def _course_dates(courses: pl.Series, settings: Settings) -> tuple[pl.Series, pl.Series]:
    calendars = {code: settings.declared_calendar(code) for code in courses.drop_nulls().unique()}
    start, end = (
        courses.replace_strict(
            {code: getattr(calendar, key) for code, calendar in calendars.items()},
            default=None,
            return_dtype=pl.Date,
        )
        for key in ("start", "end")
    )
    return start, end


def _count_back_the_years(times: pl.Series, course_length: pl.Series) -> pl.Series:
    """Rows come newest first, so where the date leaps forward an earlier year has begun.

    Smaller steps forward show that someone has sorted the rows, whose order then tells nothing.
    """
    step = times.forward_fill().diff()
    leaps = (step > course_length).fill_null(False)
    if (step > timedelta(days=1)).sum() > leaps.sum():
        return times
    return times.dt.offset_by("-" + leaps.cum_sum().cast(pl.String) + "y")
