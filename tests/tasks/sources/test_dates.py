"""Dates and times as people and programs write them."""

from datetime import date, datetime

import polars as pl
import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.dates import parse_times
from stillhere.tasks.sources.registrar.dating import date_in_name

FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y"),
    *("%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%dT%H:%M:%S", "%m/%d/%y %I:%M %p"),
]
DAYS = st.lists(st.dates(date(2023, 1, 1), date(2024, 12, 31)), min_size=1, max_size=6)


def dates(*texts):
    return parse_times(pl.Series(texts, dtype=pl.String), "a.csv").dt.date().to_list()


@given(days=DAYS, style=st.sampled_from(FORMATS))
def test_a_column_is_read_rightly_or_refused_as_ambiguous(days, style):
    texts = [day.strftime(style) for day in days]
    try:
        assert dates(*texts) == days
    except DataError as error:
        assert "can be read" in str(error)
        assert "%y" in style or all(day.day <= 12 for day in days)


@given(st.lists(st.text("0123456789٣²/-.:, TZ+ampMaydec", max_size=24), max_size=4))
def test_any_text_gives_dates_or_a_plain_error(texts):
    try:
        assert len(dates(*texts)) == len(texts)
    except DataError as error:
        assert str(error).startswith("a.csv has")


@pytest.mark.parametrize(
    "language", ["fr", "de", "es", "pt", "pl", "cs", "fi", "ru", "el", "tr", "ar", "hi", "ja", "vi"]
)
def test_months_in_other_languages(language):
    year = [date(2024, month, 13 + month) for month in range(1, 13)]
    # dateparser lacks one of Hindi's abbreviations.
    for width in ["long"] if language == "hi" else ["medium", "long"]:
        assert dates(*(format_date(day, width, locale=language) for day in year)) == year


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("28 déc. 23, 19:31:55", "2023-12-28 19:31:55"),
        ("mar. 5 DEC. 2023 9h05", "2023-12-05 09:05"),
        ("3rd Sept 2024, 12:05 a.m.", "2024-09-03 00:05"),
        ("28.12.23, 19.31", "2023-12-28 19:31"),
        ("2024-03-03T11:30:00.123Z", "2024-03-04 00:30"),
        ("2024-03-03 06:30:00-05:00", "2024-03-04 00:30"),
        ("14 March 2024 9am", "2024-03-14 09:00"),
        ("14/03/24, 2.30 PM", "2024-03-14 14:30"),
        ("14/03/2024 0900", "2024-03-14 09:00"),
        ("14 Mar 2024 1430 hrs", "2024-03-14 14:30"),
        ("20240314T143005", "2024-03-14 14:30:05"),
        ("14 mars 2024 9h", "2024-03-14 09:00"),
        ("14 03 2024", "2024-03-14"),
        ("45355.5", "2024-03-04 12:00"),
        ("1709465400", "2024-03-04 00:30"),
        ("２０２４年３月４日", "2024-03-04"),
    ],
)
def test_times(text, expected):
    times = parse_times(pl.Series([text]), "a.csv", timezone="Pacific/Auckland")
    assert times.item() == datetime.fromisoformat(expected)


def test_what_is_no_date_is_null():
    texts = ["29/02/2018", "2024-03-24 25:00", "soon", "March 2024", "4 March", "12", "", None]
    assert dates(*texts) == [None] * len(texts)


def test_one_slip_is_a_bad_row_but_a_mixture_is_refused():
    usual = [f"{day}/03/2024" for day in range(13, 29)]
    assert dates("03/14/2024", "04/03/2024", *usual)[:2] == [None, date(2024, 3, 4)]
    with pytest.raises(DataError, match="both day-first and month-first"):
        dates("03/14/2024", "04/03/2024", "14/03/2024")


def test_an_ambiguous_column_is_refused_with_both_readings():
    with pytest.raises(DataError, match="as 2024-04-03 or 2024-03-04; write them like"):
        dates("03/03/2024", "03/04/2024")


@pytest.mark.parametrize(
    "name",
    [
        "jade_2024-03-14.csv",
        "MATH101-24S1 20240314T0200.xlsx",
        "2024_03_14/a.csv",
        "14-03-2024.csv",
        "x 14 Mar 2024.csv",
        "20240314020000.csv",
    ],
)
def test_the_date_in_a_files_name(name):
    assert date_in_name(name, None) == date(2024, 3, 14)


def test_a_name_with_years_or_codes_has_no_date():
    assert date_in_name("MATH101-22S1 2023-2024 20232024.csv", None) is None
