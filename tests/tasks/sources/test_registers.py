"""Registers as platforms and people write them. Each source of a project is one variant."""

import pytest

from stillhere.tasks.base.errors import DataError
from support.project import counts, ingested, rows, staged

READ = """SELECT lms_user_id, day(local_date(occurred_at)), clicks FROM staged.events
WHERE source = ? ORDER BY ALL"""
ZOOM = "Name (Original Name),User Email,Total Duration (Minutes),Guest\nCANARY,1,50,No\n"
# The text, further settings, and each student's day of the month and clicks.
READABLE = {
    "moodle": (
        "Course\tLab\n\nLast name\tStudent ID\tID number\t14 Mar 2024 9.00AM All students\t\t"
        "15 Mar 2024 2PM Group 2024 B\t\tP\tTaken sessions\n"
        "A\t7\t1\tL (1/2)\tCANARY\tE (2/2)\t\t0\t2\n"
        "B\t8\t2\t?\t\t-P\t\t1\t1\n"
        "C\t9\t3\tUser enrolment starts 20.03.2024\t\t←\t\t0\t0\n",
        "",
        [("1", 14, 1), ("1", 15, 0), ("2", 15, 1)],
    ),
    "german": (
        "ID-Nummer;14.03.2024 09.00 Alle\n1;A (2/2)\n2;F (0/2)\n3;V (1,5/2)\n",
        'register_marks = { V = "present" }',
        [("1", 14, 1), ("2", 14, 0), ("3", 14, 1)],
    ),
    "rollcall": (
        "Course ID,SIS Course ID,Course Code,Student ID,Class Date,Attendance,Timestamp\n"
        "8,,LAB,1,2024-03-14,late,2024-03-20 16:05:00 UTC,\n"
        "8,,LAB,2,2024-03-14,unmarked,2024-03-20 16:05:00 UTC,\n",
        "",
        [("1", 14, 1)],
    ),
    "teams": (
        "1. Zusammenfassung\nStartzeit\t14.03.24, 09:00:00\n\n2. Teilnehmer\n"
        "Name\tErster Beitritt\tLetztes Verlassen\tE-Mail\tTeilnehmer-ID (UPN)\n"
        "CANARY\t14.03.24, 09:01:00\t14.03.24, 09:50:00\t1\t1\n"
        "1. Gast\t14.03.24, 09:01:00\t14.03.24, 09:50:00\t\t\n"
        "CANARY\t14.03.24, 09:01:00\t14.03.24, 09:50:00\t2\t2\n\n"
        "3. Aktivitäten\nName\tBeitritt\tDauer\tRolle\tA\tB\tC\nCANARY\t15.03.24\t1m\t3\t\t\tx\n",
        "",
        [("1", 14, 1), ("2", 14, 1)],
    ),
    "zoom": ("Topic,Start time\nLab,03/14/2024 09:00:00 AM\n\n" + ZOOM, "", [("1", 14, 1)]),
    "guests": ("Topic,Start time\nLab,2024-03-14 09:00\n\n" + ZOOM.replace(",1,", ",,"), "", []),
    "waiting": (
        "Name (original name),Email,Join time,Duration (minutes),In waiting room\n"
        "A,1,03/14/2024 09:00 AM,1,Yes\nB,2,03/14/2024 09:00 AM,9,No\n",
        "",
        [("2", 14, 1)],
    ),
    "grouped": ('Student,Date\n"7,100,101",2024-03-14\n', "", [(None, None, None)]),
    "born": ("Student,Date,Born,Level\n1,2024-03-14,2004-05-16,2\n", "", [("1", 14, 1)]),
    "came": ("Student,Date,Guest\n1,2024-03-14,No\n", 'columns.attended = ""', [("1", 14, 1)]),
    "agreeing": (
        "Student ID,Student,Day,Date,Timestamp\n1,Jo Canary,Thursday,14/03/2024,2024-03-14 09:00\n",
        "",
        [("1", 14, 1)],
    ),
}
IN_DOUBT = {
    "days": (
        "Student,Class date,Timestamp\n1,2024-03-14,2024-03-20 16:05\n",
        "the day could be in the column Timestamp or Class date",
    ),
    "lesson": (
        "Student,Lesson,Timestamp\n1,07/03/2024,2024-03-20 16:05\n1,14/03/2024,2024-03-20 16:05\n",
        "the day could be in the column Timestamp or Lesson",
    ),
    "marks": ("Student,Date,Mark\n1,2024-03-14,Present\n2,2024-03-14,Absent\n", 'attended = "?"'),
    "ids": ("Student ID,User ID,Date\n71,5,2024-03-14\n", "Student ID or User ID"),
    "status": (READABLE["german"][0], 'register_marks = { V = "?" }'),
}


def source(name, more=""):
    return (
        f'[sources.{name}]\nkind = "events"\npath = "{name}*.csv"\ncourse_id = "LAB"\n'
        f'signal = "attendance"\n{more}\n'
    )


def test_each_variant_gives_its_attendance_or_a_question(tmp_path):
    for name, (text, *_) in (READABLE | IN_DOUBT).items():
        (tmp_path / f"{name}.csv").write_text(text)
    settings = "".join(source(name, more) for name, (_, more, _) in READABLE.items())
    with staged(tmp_path, settings + "".join(map(source, IN_DOUBT))) as ctx:
        for name, (_, _, days) in READABLE.items():
            assert rows(ctx, READ, name) == days, name
        asked = {question.source: question.message for question in ctx.questions if question.stops}
        assert asked.keys() == IN_DOUBT.keys()
        assert all(words in asked[name] for name, (_, words) in IN_DOUBT.items()), asked
        assert counts(ctx, "rows_without_id") == {"rows_without_id": 2}


def test_a_meetings_report_needs_its_day_and_its_signal(tmp_path):
    (tmp_path / "zoom.csv").write_text(ZOOM)
    with pytest.raises(DataError, match="when the meeting was"), staged(tmp_path, source("zoom")):
        pass
    (tmp_path / "zoom.csv").write_text(READABLE["zoom"][0])
    with staged(tmp_path, source("zoom").replace('signal = "attendance"', "")) as ctx:
        assert [question.lines for question in ctx.questions] == [('signal = "attendance"',)]


def test_an_absence_overrules_only_its_own_session(tmp_path):
    def write(name, *marks):
        lines = "".join(f"{n},2024-03-14,{mark}\n" for n, mark in enumerate(marks, 1))
        (tmp_path / f"day_{name}.csv").write_text(f"student,date,status\n{lines}")

    present = """SELECT DISTINCT lms_user_id FROM history.events WHERE clicks > 0
        AND event_id NOT IN (SELECT object_id FROM history.events WHERE event_name = 'voided')
        ORDER BY ALL"""
    write("lab_2024-03-14", "P", "P", "P")
    write("lecture", "A", "A", "P")
    with ingested(tmp_path, source("day")) as ctx:
        assert rows(ctx, present) == [("1",), ("2",), ("3",)]
        assert counts(ctx, "other_sessions") == {"other_sessions": 2}
    (tmp_path / "day_lab_2024-03-14.csv").unlink()
    write("lab_2024-03-21", "P", "A")
    write("tutorial", "A", "A", "A")
    with ingested(tmp_path) as ctx:
        assert rows(ctx, present) == [("1",), ("3",)]
