import datetime
import sqlite3
from contextlib import closing
from datetime import date

import polars as pl
import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.context import Context
from stillhere.tasks.core import freshness
from stillhere.tasks.ingest import history
from stillhere.tasks.ingest.staging import staging
from support import blank
from support.project import TODAY, counts, ingested, rows, staged

DAYS = "SELECT student_id, date::VARCHAR, clicks FROM daily_activity ORDER BY ALL"
READ = "SELECT lms_user_id, local_date(occurred_at)::VARCHAR, clicks FROM staged.events"


def settings(more="", path="log/*", zone="Pacific/Auckland"):
    return (
        f'timezone = "{zone}"\n[courses.LAB]\nstart = 2024-02-19\nend = 2024-10-01\n'
        f'[sources.log]\nkind = "events"\npath = "{path}"\n{more}'
    )


def write(folder, text, name="a.csv"):
    (folder / "log").mkdir(exist_ok=True)
    (folder / "log" / name).write_text(text)


@pytest.mark.parametrize(
    ("header", "time", "more"),
    [
        ("Student ID,Course,Timestamp", "2024-03-14 00:30:00", ""),
        ("user_id,course_code,time", "2024-03-13T11:30:00Z", ""),
        ("student,course,time", "2024-03-13 11:30", 'timezone = "UTC"'),
        ("student,course,time", "1710329400", ""),
        ("student,course,time", "1710329400000", ""),
        ("student,course,date,time", "14/03/2024,00:30", ""),
        ("student,course,date", "2024-03-14", 'timezone = "Pacific/Honolulu"'),
        (
            "card,unit,swiped",
            "14 March 2024",
            'columns = { student_id = "card", course_id = "unit", time = "swiped" }',
        ),
    ],
)
def test_a_time_falls_on_its_day_at_the_university(tmp_path, header, time, more):
    write(tmp_path, f"{header}\n007,LAB,{time}\n")
    with staged(tmp_path, settings(more)) as ctx:
        assert rows(ctx, READ) == [("007", "2024-03-14", 1)]


def test_a_time_that_daylight_saving_skips_still_counts(tmp_path):
    write(tmp_path, "student,time\n1,2024-09-29 02:30\n")
    with staged(tmp_path, settings('course_id = "LAB"')) as ctx:
        assert rows(ctx, READ) == [("1", "2024-09-29", 1)]


@pytest.mark.thorough
def test_identical_rows_all_count_and_overlapping_files_add_only_what_is_new(tmp_path):
    header, row = "student,course,time\n", "1,LAB,2024-03-14 10:00\n"
    write(tmp_path, header + 2 * row)
    write(tmp_path, header + row + "1,lab,2024-03-15 10:00\n", "b.csv")
    with ingested(tmp_path, settings()) as ctx:
        assert rows(ctx, DAYS) == [("1", "2024-03-14", 2), ("1", "2024-03-15", 1)]
    write(tmp_path, header + 3 * row, "c.csv")
    with ingested(tmp_path) as ctx:
        assert rows(ctx, DAYS) == [("1", "2024-03-14", 3), ("1", "2024-03-15", 1)]
        assert counts(ctx, "rows.events") == {
            "rows.events.read": 3,
            "rows.events.stored": 1,
            "rows.events.excluded.read_before": 2,
        }


@pytest.mark.thorough
def test_a_days_total_that_grows_is_not_counted_twice(tmp_path):
    for total in (3, 7, 7):
        write(
            tmp_path, f"student,course,day,clicks\n1,LAB,2024-03-14,{total}\n2,LAB,2024-03-14,0\n"
        )
        with ingested(tmp_path, settings()) as ctx:
            assert rows(ctx, DAYS) == [("1", "2024-03-14", total)]


def test_kinds_are_told_from_their_words_or_the_settings_and_typed_ones_are_not_kept(tmp_path):
    kinds = ["quiz_attempt", "Forum post", "content.read", "Jo Canary's page", "lab", "poll"]
    write(
        tmp_path, "student,course,time,type\n" + "".join(f"1,LAB,2024-03-14,{k}\n" for k in kinds)
    )
    with ingested(tmp_path, settings('kinds = { LAB = "assignment", poll = "ignore" }')) as ctx:
        parts = "clicks, quiz_clicks, forum_clicks, content_clicks, assignment_clicks"
        assert rows(ctx, f"SELECT {parts} FROM daily_activity") == [(5, 1, 1, 2, 1)]
        names = {name for (name,) in rows(ctx, "SELECT event_name FROM history.events")}
        assert names == {None, "quiz_attempt", "content.read", "lab", "poll"}


@pytest.mark.parametrize(
    ("came", "did_not"),
    [
        (
            ["Present", "late", "1", "Late - excused", "TARDY_UNEXCUSED", "Excused late"],
            ["Absent", "N", "excused absence", "Unexcused", "no-show", "NOT_ATTENDED", "Sick", ""],
        ),
        (["X"], ["", "-"]),
        (["", "L"], ["A"]),
    ],
)
def test_a_register_counts_only_those_present(tmp_path, came, did_not):
    marks = came + did_not
    write(
        tmp_path,
        "student,course,date,status\n"
        + "".join(f"{n},LAB,2024-03-14,{m}\n" for n, m in enumerate(marks)),
    )
    with staged(tmp_path, settings('signal = "attendance"')) as ctx:
        present = "SELECT lms_user_id FROM staged.events WHERE clicks > 0 ORDER BY ALL"
        assert rows(ctx, present) == [(str(n),) for n in range(len(came))]


def test_a_word_that_a_register_does_not_explain_is_a_bad_row(tmp_path):
    marks = ["Fehlt", "Hier", "Ferien", "Medical", "Not marked", "Cancelled", ""]
    lines = "".join(f"{n},LAB,2024-03-14,{mark}\n" for n, mark in enumerate(marks))
    write(tmp_path, f"student,course,date,status\n{lines}")
    register = 'register_marks = { fehlt = "absent", Hier = "present", Ferien = "ignore" }'
    with staged(tmp_path, settings(f'signal = "attendance"\n{register}')) as ctx:
        read = rows(ctx, "SELECT row, clicks, problem FROM staged.events ORDER BY row")
    assert [row[:2] for row in read] == [(2, 0), (3, 1), (5, None)]
    assert "add it to register" in read[2][2]


@pytest.mark.thorough
def test_the_latest_correction_to_a_register_stands(tmp_path):
    seen = "SELECT events FROM signal_days ORDER BY date"
    header = "student,course,date,status\n"
    for number, (file, mark, events) in enumerate(
        [
            ("a.csv", "Present", 1),
            ("a.csv", "Absent", 0),
            ("a.csv", "Present", 1),
            ("b corrections.csv", "Absent", 0),
            ("a.csv", "Late", 0),
            ("c.csv", "Present", 1),
        ]
    ):
        write(tmp_path, f"{header}1,LAB,2024-03-14,{mark}\n1,LAB,2024-03-15,P\n", file)
        with ingested(tmp_path, settings('signal = "attendance"')) as ctx:
            assert rows(ctx, seen) == [(events,), (1,)], number
            assert len(rows(ctx, DAYS)) == 1 + events


@pytest.mark.thorough
def test_an_old_mark_that_is_corrected_in_a_database_is_followed(tmp_path, monkeypatch):
    monkeypatch.setenv("REGISTER", "sqlite:///register.db")
    pulled = 'signal = "attendance"\nurl_env = "REGISTER"\nquery = "SELECT * FROM marks"'
    toml = settings(pulled).replace('path = "log/*"\n', "")
    for change, days in [
        (
            """CREATE TABLE marks (student, course, date, status);
            INSERT INTO marks VALUES (1, 'LAB', '2024-03-01', 'P'),
            (1, 'LAB', '2024-03-20', 'P')""",
            2,
        ),
        ("UPDATE marks SET status = 'A' WHERE date = '2024-03-01'", 1),
    ]:
        with closing(sqlite3.connect(tmp_path / "register.db", isolation_level=None)) as register:
            register.executescript(change)
        with ingested(tmp_path, toml) as ctx:
            assert len(rows(ctx, DAYS)) == days


def test_a_time_of_day_is_read_as_people_type_it(tmp_path):
    typed = {
        "09:00": ["9am", "9 A.M.", "0900", "900", "9", "09", "9.00", "9h", "0900 hrs", "9-10am"],
        "14:30": ["2.30pm", "230pm", "1430", "14h30", "143000", "14:30-15:20", "2:30 to 4pm"],
        "11:00": ["11-1pm", "11am – 1pm"],
        "12:00": ["12pm", "noon"],
        None: ["2500", "0960", "morning"],
    }
    cells = [(time, cell) for time in typed for cell in typed[time]]
    lines = "".join(f"1,LAB,14/03/2024,{cell}\n" for _, cell in cells)
    write(tmp_path, f"student,course,date,time\n{lines}")
    with staged(tmp_path, settings(zone="UTC")) as ctx:
        clocks = (
            "SELECT strftime(to_timestamp(occurred_at), '%H:%M') FROM staged.events ORDER BY row"
        )
        assert [
            (time, cell) for (time,), (_, cell) in zip(rows(ctx, clocks), cells, strict=True)
        ] == cells


def test_parquet_keeps_its_times_zone(tmp_path):
    (tmp_path / "log").mkdir()
    time = pl.Series(["2024-03-13T11:30:00Z"]).str.to_datetime(time_zone="UTC")
    pl.DataFrame({"student": 7, "course": "LAB", "time": time}).write_parquet(
        tmp_path / "log/a.parquet"
    )
    with staged(tmp_path, settings()) as ctx:
        assert rows(ctx, READ) == [("7", "2024-03-14", 1)]


@pytest.mark.parametrize(
    ("suffix", "save"), [("xlsx", "write_excel"), ("parquet", "write_parquet")]
)
def test_a_typed_date_and_time_of_day_are_joined(tmp_path, suffix, save):
    (tmp_path / "log").mkdir()
    when = {"date": datetime.datetime(2024, 3, 14), "time": datetime.time(9)}
    getattr(pl.DataFrame({"student": "7", "course": "LAB"} | when), save)(
        tmp_path / f"log/a.{suffix}"
    )
    with staged(tmp_path, settings(zone="UTC")) as ctx:
        assert rows(ctx, "SELECT occurred_at FROM staged.events") == [(1710406800,)]


@pytest.mark.thorough
def test_bad_rows_go_to_quarantine_and_too_many_stop_the_run(tmp_path):
    bad = ["jo@example.org,LAB,2024-03-14,1", "1,LAB,soon,1", "1,LAB,2024-03-14,-1", "1,LAB"]
    good = [f"{n},LAB,2024-03-14,1" for n in range(100)]
    write(tmp_path, "\n".join(["student,course,time,count", *bad]))
    with (
        pytest.raises(DataError, match=r"a\.csv \(source log\) has 4 bad rows of 4"),
        ingested(tmp_path, settings()),
    ):
        pass
    write(tmp_path, "\n".join(["student,course,time,count", *bad, *good]))
    with ingested(tmp_path) as ctx:
        assert rows(ctx, "SELECT row FROM quarantine ORDER BY row") == [(2,), (3,), (4,), (5,)]
        assert len(rows(ctx, DAYS)) == 100


@pytest.mark.thorough
def test_a_feed_that_stops_holds_its_course(tmp_path):
    days = [f"{student},LAB,2024-03-{day:02}" for student in range(15) for day in range(1, 21)]
    write(tmp_path, "\n".join(["student,course,time", *days]))
    with ingested(tmp_path, settings()) as ctx:
        held = [freshness.held_courses(ctx, date(2024, 3, day), ["LAB"]) for day in (20, 22)]
        assert held == [set(), {"LAB"}]


def nights(folder, *each):
    """The clicks of each kind that are stored after each night's files."""
    (folder / "stillhere.toml").write_text(settings('course_id = "LAB"', path="log"))
    with blank.in_memory() as db:
        for files in each:
            for name, lines in files.items():
                header = "student,date,count" + ",kind" * (lines[0].count(",") > 1)
                write(folder, header + "".join(f"\n1,2024-03-{line}" for line in lines), name)
            ctx = Context(db, load_settings(folder / "stillhere.toml"))
            with staging(ctx, TODAY, folder / "scratch") as read:
                read.read("log")
                history.store(read, TODAY)
            yield dict(rows(ctx, "SELECT kind, sum(clicks) FROM history.events GROUP BY 1")), ctx


def test_files_of_different_kinds_add_up_and_those_of_one_kind_overlap(tmp_path):
    stored = nights(
        tmp_path,
        {"quiz.csv": ["14,3,quiz"], "forum.csv": ["14,4,forum"], "again.csv": ["14,2,Quiz"]},
        {"page.csv": ["14,1,page", "14,1,page"], "quiz.csv": ["14,5,quiz"]},
        {"all.csv": ["14,2,page", "14,6,forum", "14,5,quiz"]},
        {"total.csv": ["14,14"]},
    )
    last = {"quiz": 5, "forum": 6, "content": 2}
    assert [kinds for kinds, _ in stored] == [
        {"quiz": 3, "forum": 4},
        last | {"forum": 4},
        last,
        last | {"other": 1},
    ]


@pytest.mark.parametrize(
    ("first", "name"), [(["14,3,test", "14,4,talk"], "a.csv"), (["14,7"], "b.csv")]
)
def test_kinds_that_are_renamed_or_named_later_are_not_counted_twice(tmp_path, first, name):
    stored = nights(tmp_path, {"a.csv": first}, {name: ["14,3,quiz", "14,5,forum"]})
    assert [sum(kinds.values()) for kinds, _ in stored] == [7, 8]


def test_files_that_disagree_or_cannot_be_read_are_named(tmp_path):
    files = {
        name: [f"{day},{n}" for day in (14, 15, 16)] for n, name in [(3, "a.csv"), (4, "b.csv")]
    }
    [(_, ctx)] = nights(tmp_path, files | {"c.ods": ["14,1"], "a.ods": ["14,1"]})
    told = {each.check_name: each.message for each in ctx.findings if each.status == "warning"}
    assert told["files_disagree"].startswith("a.csv and b.csv give")
    assert "are not read: c.ods." in told["files_not_read"]


def test_a_zones_name_after_a_time_is_used(tmp_path):
    write(tmp_path, "student,course,time\n1,LAB,2024-04-01 20:30:00 America/Los_Angeles\n")
    with staged(tmp_path, settings(zone="UTC")) as ctx:
        assert rows(ctx, READ) == [("1", "2024-04-02", 1)]


def test_a_days_files_of_two_series_that_nothing_tells_apart_bring_a_warning(tmp_path):
    for name, count in [("quiz", 3), ("forum", 4)]:
        text = f"student,course,date,count\n1,LAB,2024-04-01,{count}\n"
        (tmp_path / f"{name}_2024-04-01.csv").write_text(text)
    with staged(tmp_path, '[sources.e]\nkind = "events"\npath = "*.csv"') as ctx:
        assert "files_disagree" in {finding.check_name for finding in ctx.findings}
