"""Dates and times as people and programs write them."""

from datetime import UTC, date, datetime

import polars as pl
import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.clocks import on_day
from stillhere.tasks.sources.dates import parse_times
from stillhere.tasks.sources.registrar.dating import date_in_name
from support.project import rows, staged
from support.tiers import thorough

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


@pytest.mark.thorough
@given(st.lists(st.text("0123456789٣²/-.:, TZ+ampMaydec", max_size=24), max_size=4))
def test_any_text_gives_dates_or_a_plain_error(texts):
    try:
        assert len(dates(*texts)) == len(texts)
    except DataError as error:
        assert str(error).startswith("a.csv has")


@pytest.mark.parametrize(
    "language",
    ["fr", *thorough("de", "es", "pt", "pl", "cs", "fi", "ru", "el", "tr", "ar", "hi", "ja", "vi")],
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
        ("noon 14/03/2024", "2024-03-14 12:00"),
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


def in_auckland(*texts):
    numbers = pl.Series(range(2, len(texts) + 2))
    return parse_times(
        pl.Series(texts), "a.csv", rows=numbers, timezone="Pacific/Auckland"
    ).to_list()


def test_a_zone_after_the_time_is_honoured():
    texts = [
        *("2024-03-14 20:30:00 America/Los_Angeles", "14 March 2024 8.30 pm (us/pacific)"),
        *("2024-03-14T20:30-07:00[America/Los_Angeles]", "20240315T043000+0100"),
        *("2024-03-15 03:30 GMT", "15/03/2024 0330 utc", "15.3.2024 3.30 UTC", "2024-03-15 3:30 Z"),
        *("2024-03-15 05:30 UTC+2", "2024-03-15 09:00 GMT +5:30", "2024-03-14 22:30 Etc/GMT+5"),
        *("2024-03-15 16:30 NZDT", "2024-03-15 3:30 p.m. nzst", "2024-03-14 22:30 EST-05:00"),
        *("Fri Mar 15 16:30:00 NZDT 2024", "Fri Mar 15 03:30:00 +0000 2024"),
        "Fri Mar 15 2024 04:30:00 GMT+0100 (Central European Standard Time)",
        *("2024-03-14 20:30:00 -0700 PDT", "03:30 UTC, 15 March 2024"),
        # None of these is a zone.
        *("16:30 MAR 15 2024", "15/03/2024 16:30 Uhr", "2024-03-15 16:30 FRI"),
        *("2024-03-15 16:30 by phone", "2024-03-15 16:30 Local Time"),
    ]
    assert dict(zip(texts, in_auckland(*texts), strict=True)) == dict.fromkeys(
        texts, datetime(2024, 3, 15, 16, 30)
    )


@pytest.mark.parametrize("text", ["2024-04-01 09:00-10:00", "1 April 2024 0900-0930"])
def test_the_end_of_a_session_is_not_taken_for_an_offset(text):
    texts, numbers = pl.Series(["2024-04-01 08:00", text]), pl.Series([2, 3])
    with pytest.raises(DataError, match=r"a\.csv, row 3: .* may be a session"):
        parse_times(texts, "a.csv", rows=numbers)


@pytest.mark.parametrize(
    ("text", "timezone", "hour"),
    [
        ("2024-04-01T09:00-10:00", "UTC", 19),
        ("2024-04-01 09:00:00-10:00", "UTC", 19),
        ("2024-04-01 11:00-10:00", "UTC", 21),
        ("2024-04-01 09:00-10:00", "Pacific/Honolulu", 9),
    ],
)
def test_an_offset_west_of_greenwich_is_read_where_there_is_no_doubt(text, timezone, hour):
    time = parse_times(pl.Series([text]), "a.csv", timezone=timezone).item()
    assert time == datetime(2024, 4, 1, hour)


def test_a_named_zone_changes_its_offset_within_the_day():
    clocks = ["00:59", "01:30", "02:00"]
    times = parse_times(pl.Series([f"2024-10-27 {each} Europe/London" for each in clocks]), "a.csv")
    assert times.dt.strftime("%d %H:%M").to_list() == ["26 23:59", "27 00:30", "27 02:00"]


@pytest.mark.parametrize(
    ("timezone", "short", "hour"),
    [("America/Chicago", "CST", 18), ("Asia/Shanghai", "CST", 4), ("America/Chicago", "CT", 17)],
)
def test_an_abbreviation_is_that_of_the_sources_zone(tmp_path, timezone, short, hour):
    (tmp_path / "a.csv").write_text(f"student,course,time\n1,LAB,2024-07-01 12:00 {short}")
    settings = f'[sources.a]\nkind = "events"\npath = "a.csv"\ntimezone = "{timezone.lower()}"'
    with staged(tmp_path, settings) as ctx:
        [(seconds,)] = rows(ctx, "SELECT occurred_at FROM staged.events")
    assert seconds == datetime(2024, 7, 1, hour, tzinfo=UTC).timestamp()


def test_moodles_tables_honour_a_zone_or_refuse_the_row(tmp_path):
    times = ["16:30:00", "16:30:00 NZDT", "03:30:00 GMT", "04:30:00 +0100", "03:30:00Z"]
    times += ["04:30:00 Europe/Paris", "16:30:00 PST", "04:30:00 PM", "16:30:00 Mars/Olympus"]
    cells = [f"2024-03-15 {time}" for time in times]
    log = "".join(f"{n},1e+05,5,{cell}\n" for n, cell in enumerate(cells))
    log += f"99,1.300,5,{cells[0]}"
    (tmp_path / "mdl_logstore_standard_log.csv").write_text(
        f"id,userid,courseid,timecreated\n{log}"
    )
    (tmp_path / "mdl_user.csv").write_text(f"id,timecreated\n100000,{cells[1]}")
    settings = 'timezone = "Pacific/Auckland"\n[sources.a]\nkind = "moodle-tables"\npath = "."'
    with staged(tmp_path, settings) as ctx:
        good = "SELECT lms_user_id, occurred_at FROM staged.events WHERE problem IS NULL"
        expected = ("100000", datetime(2024, 3, 15, 3, 30, tzinfo=UTC).timestamp())
        assert rows(ctx, good) == [expected] * 6
        assert rows(ctx, "SELECT lms_user_id, created_at FROM staged.lms_users") == [expected]


@pytest.mark.parametrize(
    ("zone", "words"),
    [
        *(
            (short, f"is {short.upper()}, an abbreviation")
            for short in ("CST", "ist", "EST", "CET")
        ),
        *((name, "is not known") for name in ("CANAR", "Canary/Island", "Eastern", "UTC+25")),
        *((name, "is not known") for name in ("(Canary Standard Time)", "GMT Standard Time", "PT")),
    ],
)
def test_an_ambiguous_or_unknown_zone_is_refused(zone, words):
    with pytest.raises(DataError, match=rf"a\.csv, row 3: .*{words}.*; write a name") as fault:
        in_auckland("2024-03-14 10:00", f"2024-03-14 10:00 {zone}")
    assert "canar" not in str(fault.value).lower()


def test_a_date_is_not_taken_for_a_session():
    days = pl.Series(["2024-03-14", "14-03-24", "14 March 2024"])
    assert on_day(days, days).to_list() == days.to_list()


def test_a_time_of_day_in_its_own_column_keeps_its_zone():
    clocks = ["03:30 UTC", "3.30am GMT", "20:30:00-07", "04:30+01:00", "8:30-9pm US/Pacific"]
    days = [f"2024-03-{day}" for day in (15, 15, 14, 15, 14)]
    times = in_auckland(*on_day(pl.Series(clocks), pl.Series(days)))
    assert times == [datetime(2024, 3, 15, 16, 30)] * len(clocks)
