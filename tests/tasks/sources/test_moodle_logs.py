"""Moodle's Logs report, from the download to the core tables."""

import csv
import hashlib
import shutil
from collections import Counter
from datetime import date, datetime, timedelta

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.core import freshness
from stillhere.tasks.ingest import memory
from stillhere.tasks.ingest.staging import staging
from support.logs_report import ENGLISH, FRENCH, Entry, write_report
from support.project import TODAY, counts, ingested, opened, rows
from support.tiers import thorough

SETTINGS = """
timezone = "Pacific/Auckland"
[courses.ALGO2]
start = 2024-02-19
end = 2024-06-20
[sources.download]
kind = "moodle-logs"
path = "logs/*"
course_id = "ALGO2"
"""
PSEUDONYMS = 'columns = { student_id = "User full name" }\n'
NOON = datetime(2024, 3, 20, 12, 0, 30)
REVIEWED = "has had their attempt with id '3' reviewed by the user with id '{}' for the quiz."


def activity(ctx):
    found = rows(ctx, "SELECT student_id, date::VARCHAR, clicks FROM daily_activity")
    return {(student, day): clicks for student, day, clicks in found}


def staged(folder, toml=SETTINGS, columns="event_id, occurred_at"):
    """The good rows that the source stages, which is much quicker than loading them."""
    (folder / "stillhere.toml").write_text(toml, encoding="utf-8")
    with opened(folder) as ctx, staging(ctx, TODAY, folder / "scratch") as stage:
        stage.read("download")
        return rows(
            ctx, f"SELECT {columns} FROM staged.events WHERE problem IS NULL ORDER BY rowid"
        )


def days(folder, toml=SETTINGS):
    local = "timezone('Pacific/Auckland', to_timestamp(occurred_at))::DATE::VARCHAR"
    return [day for (day,) in staged(folder, toml, local)]


def test_only_a_students_own_doing_counts_and_no_name_is_stored(tmp_path):
    write_report(
        tmp_path / "logs/a.csv",
        [
            Entry(NOON),
            Entry(NOON),
            Entry(NOON, origin="ws"),
            Entry(
                NOON, "", "The user with id &#039;12&#039; viewed the &#039;page&#039; activity."
            ),
            Entry(NOON, 12, "searched for 'CANARY viewed by the user with id '99''."),
            Entry(NOON, 12, "enrolled the user with id '12' in the course with id '5'."),
            Entry(NOON, 12, "viewed the section with id '4'."),
            Entry(NOON, 13, REVIEWED.format(12)),
            Entry(NOON, 12, "has had their attempt with id '3' marked as abandoned."),
            Entry(NOON, 12, "has been awarded the badge with id '4'."),
            Entry(NOON, 12, "updated the grade with id '1' for the user with id '12'."),
            Entry(NOON, 12, "updated the completion state for the course module with id '8'."),
            Entry(NOON, 12, origin="cli"),
            Entry(NOON, 12, name="CANARY Staff as CANARY Name"),
            Entry(NOON, 12, name="CANARY Staff als CANARY Name"),
            Entry(NOON, 0),
            Entry(NOON, -1),
            Entry(NOON, "", "User added submission 'CANARY'"),
            Entry(
                NOON, 2, "viewed the grading table for the assignment with course module id '8'."
            ),
            Entry(NOON, 2),
            Entry(NOON, 3, "enrolled the user with id '14' in the course with id '5'."),
        ],
    )
    with ingested(tmp_path, SETTINGS) as ctx:
        assert activity(ctx) == {("12", "2024-03-20"): 6}
        assert counts(ctx)["rows.events.stored"] == 21
        findings = str(ctx.findings).encode()
    for written in (findings, *(f.read_bytes() for f in (tmp_path / "warehouse").glob("*.*"))):
        assert b"CANARY" not in written and b"203.0.113.7" not in written


STAFF_DEEDS = [
    "has granted an extension for the user with id '12' for the assignment.",
    "manually graded the question with id '4' for the attempt with id '8' for the quiz.",
    "viewed the report 'grading' for the quiz with course module id '8'.",
    "updated the enrolment for the user with id '12' using the enrolment method 'manual'.",
    "updated the instance of enrolment method 'self' with id '3'.",
    "created the override with id '1' for the quiz for the group with id '2'.",
    "updated the chapter with id '2' for the book with course module id '8'.",
    "viewed the submission for the user with id '12' for the assignment with course module id '8'.",
    "has had their attempt with id '3' previewed by the user with id '{user}' for the quiz.",
]  # fmt: skip
OWN_DEEDS = [
    "viewed the profile for the user with id '12' in the course with id '5'.",
    "assessed the submission with id '3' for the user with id '12' in the workshop.",
    "viewed the submission for the user with id '{user}' for the assignment.",
    "has had their attempt with id '3' reviewed by the user with id '{user}' for the quiz.",
    "viewed the user report in the gradebook.",
    "has switched the phase of the workshop with course module id '8' to '30'.",
    "enrolled the user with id '{user}' using the enrolment method 'self'.",
]
PASSIVE_DEEDS = [
    "updated a grade item with id '3' of type 'mod' and name 'CANARY'.",
    "updated the event 'CANARY' with id '3'.",
    "has been awarded the badge with id '4'.",
    "completed the course with id '5'.",
]  # fmt: skip


def test_staff_are_known_by_what_they_do_in_any_language_or_by_the_settings(tmp_path):
    entries = [Entry(NOON, 12), Entry(NOON, 7)]
    for first, deeds in [(100, STAFF_DEEDS), (200, OWN_DEEDS), (300, PASSIVE_DEEDS)]:
        for user, deed in enumerate(deeds, first):
            entries.append(Entry(NOON, user, deed.format(user=user), "Título", f"CANARY {user}"))
            entries += [Entry(NOON, user, name=f"CANARY {user}")] * (first < 300)
    write_report(tmp_path / "logs/a.csv", entries)
    with ingested(tmp_path, SETTINGS + "[matching]\nstaff = [7]") as ctx:
        students = rows(ctx, "SELECT student_id::INT FROM enrolments ORDER BY 1")
        assert [student for (student,) in students] == [12, *range(200, 200 + len(OWN_DEEDS))]


@pytest.mark.parametrize(("first", "second"), [(2, 12), (12, 2)])
def test_a_tutors_review_of_a_quiz_is_the_tutors_whoever_is_named_first(tmp_path, first, second):
    review = Entry(NOON, first, REVIEWED.format(second), name="A Tutor")
    write_report(tmp_path / "logs/a.csv", [Entry(NOON), Entry(NOON, 2, name="A Tutor"), review])
    found = staged(tmp_path, columns="lms_user_id, staff_only")
    assert found == [("12", False), ("2", False), ("2", True)]


def test_a_course_that_was_restored_under_a_new_id_is_still_read(tmp_path):
    for number in (5, 6):
        view = Entry(NOON + timedelta(number), deed=f"viewed the course with id '{number}'.")
        write_report(tmp_path / f"logs/logs_ALGO2_2024040{number}-0900.csv", [view])
    with pytest.raises(DataError, match=r"courses 5 and 6.*with no course_id"):
        staged(tmp_path)
    assert days(tmp_path, SETTINGS.replace("course_id", "#")) == ["2024-03-25", "2024-03-26"]


def test_a_plugins_own_wording_is_tied_to_its_user(tmp_path):
    mail = "Failed to send an email from the user with id '12' to the user with id '12'."
    write_report(
        tmp_path / "logs/a.csv",
        [
            Entry(NOON, 12, name="CANARY One"),
            Entry(NOON, "", "Student with id 13 took attendance with instanceid 2"),
            Entry(NOON, "", "Inbox viewed at course: 5", name="CANARY One"),
            Entry(NOON, "", mail, name="CANARY One"),
            Entry(NOON, 14, name="CANARY Twin"),
            Entry(NOON, 15, "viewed the section with id '4'.", name="CANARY Twin"),
            Entry(NOON, "", "Inbox viewed at course: 5", name="CANARY Twin"),
        ],
    )
    assert staged(tmp_path, columns="lms_user_id, event_name, kind") == [
        ("12", "course_viewed", "home"),
        ("13", "other", "other"),
        ("12", "other", "other"),
        ("12", "email_failed", "other"),
        ("14", "course_viewed", "home"),
        ("15", "section_viewed", "home"),
        (None, "other", "other"),
    ]


@pytest.mark.parametrize("mapping", ["", 'columns = { time = "Zeit", description = "Text" }'])
def test_columns_in_another_language_are_known_by_their_order(tmp_path, mapping):
    header = ["Zeit", "Name", "Betroffen", "Kontext", "Komponente", "Ereignis", "Text", "Her", "IP"]
    entries = [
        Entry(NOON),
        Entry(NOON, origin="cli"),
        Entry(NOON, 13, name="CANARY A als CANARY B"),
    ]
    write_report(tmp_path / "logs/a.csv", entries, header=header)
    assert staged(tmp_path, SETTINGS + mapping, "lms_user_id, origin, impersonated") == [
        ("12", "web", False),
        ("12", "cli", False),
        ("13", "web", True),
    ]


def through_a_month_first_spreadsheet(folder, times):
    """A day-first report as such a program saves it: with a date wherever it could read one."""
    (folder / "logs").mkdir(exist_ok=True)
    with xlsxwriter.Workbook(
        folder / "logs/a.xlsx", {"default_date_format": "m/d/yy h:mm"}
    ) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [ENGLISH[0], "Description"])
        for row, time in enumerate(times, 1):
            text = f"{time:%d/%m/%Y %H:%M}"
            cell = datetime.strptime(text, "%m/%d/%Y %H:%M") if time.day <= 12 else text
            sheet.write_row(row, 0, [cell, "The user with id '12' viewed the course with id '5'."])


@pytest.mark.parametrize("length", [9, 40])
def test_dates_that_a_spreadsheet_swapped_are_put_back(tmp_path, length):
    times = [datetime(2024, 3, 1, 9) + timedelta(days=day) for day in range(length)]
    through_a_month_first_spreadsheet(tmp_path, times[::-1])
    assert days(tmp_path) == [str(time.date()) for time in times]


def test_half_swapped_dates_in_no_order_are_refused(tmp_path):
    through_a_month_first_spreadsheet(tmp_path, [NOON.replace(day=day) for day in (5, 20, 6)])
    with pytest.raises(DataError, match=r"a\.xlsx.*spreadsheet.*swapped day and month"):
        days(tmp_path)


@pytest.mark.thorough
def test_rows_stored_by_an_older_reader_get_their_new_meaning(tmp_path):
    write_report(tmp_path / "logs/a.csv", [Entry(NOON), Entry(NOON, 2, STAFF_DEEDS[0])])
    with ingested(tmp_path, SETTINGS) as ctx:
        ctx.db.connection.execute("UPDATE history.events SET staff_only = false")
        known = memory.recall(ctx.db, ctx.settings, "download")
        memory.remember(ctx.db, "download", known.model_copy(update={"is_only_copy": True}))
    with ingested(tmp_path, SETTINGS + 'date_order = "day-first"') as ctx:
        stored = rows(ctx, "SELECT lms_user_id, staff_only FROM history.events ORDER BY 1")
        assert stored == [("12", False), ("2", True)]


@pytest.mark.thorough
def test_with_a_registrar_only_its_students_are_enrolled(tmp_path):
    write_report(tmp_path / "logs/a.csv", [Entry(NOON, 12), Entry(NOON, 13)])
    (tmp_path / "roll.csv").write_text("USER_ID\n12\n14\n")
    registrar = '[sources.roll]\nkind = "jade"\npath = "roll.csv"\ncourse_id = "ALGO2"'
    with ingested(tmp_path, SETTINGS + registrar) as ctx:
        assert activity(ctx) == {("12", "2024-03-20"): 1}
        assert rows(ctx, "SELECT DISTINCT student_id FROM enrolments ORDER BY 1") == [
            ("12",),
            ("14",),
        ]


@pytest.mark.thorough
def test_downloads_in_other_languages_and_formats_never_double_a_click(tmp_path):
    entries = [Entry(NOON + timedelta(seconds=20 * (step // 2))) for step in range(40)]
    write_report(tmp_path / "logs/a.csv", entries[:15], "%d/%m/%y, %H:%M")
    with ingested(tmp_path, SETTINGS) as ctx:
        assert activity(ctx) == {("12", "2024-03-20"): 15}
    write_report(tmp_path / "logs/a.csv", entries[:27], "%d mars %y, %H:%M:%S", FRENCH)
    whole = write_report(tmp_path / "whole.csv", entries[:35], "%m/%d/%y, %I:%M:%S %p")
    pl.read_csv(whole, infer_schema=False).write_excel(tmp_path / "logs/b.xlsx")
    with ingested(tmp_path) as ctx:
        assert activity(ctx) == {("12", "2024-03-20"): 35}
        assert counts(ctx)["rows.events.read"] == 62
    # Moodle has purged the start of the log, and the older downloads are gone too.
    shutil.rmtree(tmp_path / "logs")
    write_report(tmp_path / "logs/c.csv", entries[28:], "%d/%m/%y, %H:%M")
    with ingested(tmp_path) as ctx:
        assert activity(ctx) == {("12", "2024-03-20"): 40}
    with ingested(tmp_path) as ctx:
        assert "rows.events.read" not in counts(ctx)


@pytest.mark.thorough
@settings(max_examples=15)
@given(
    clicks=st.lists(
        st.tuples(st.integers(0, 200), st.integers(10, 11), st.integers(1, 2)),
        min_size=1,
        max_size=25,
    ),
    downloads=st.lists(st.tuples(st.integers(1, 25), st.booleans()), min_size=1, max_size=4),
)
def test_any_series_of_downloads_counts_each_row_once(tmp_path_factory, clicks, downloads):
    folder = tmp_path_factory.mktemp("series")
    entries = [
        Entry(
            NOON + timedelta(seconds=second),
            user,
            f"viewed the 'page' activity with course module id '{page}'.",
        )
        for second, user, page in sorted(clicks)
    ]
    for number, (length, seconds) in enumerate(downloads):
        clock = "%d/%m/%y, %H:%M" + ":%S" * seconds
        write_report(folder / f"logs/{number}.csv", entries[:length], clock)
    expected = Counter(str(entry.user) for entry in entries[: max(downloads)[0]])
    assert Counter(user for (user,) in staged(folder, columns="lms_user_id")) == expected


def test_an_events_id_never_changes(tmp_path):
    # Stored ids are compared with new ones for years, so this pins the recipe.
    write_report(tmp_path / "logs/a.csv", [Entry(NOON)])
    digest = hashlib.md5(b"ALGO2|12|1710936030|falseid '5'|1").hexdigest()
    assert staged(tmp_path) == [(int(digest[:15], 16), 1710936030 - 13 * 3600)]


def test_days_are_right_across_daylight_saving_and_the_downloaders_zone(tmp_path):
    times = ["2024-04-06 23:59", "2024-04-07 02:30", "2024-04-07 23:59", "2024-09-29 02:30"]
    write_report(tmp_path / "logs/a.csv", [Entry(time) for time in times])
    assert days(tmp_path) == [time[:10] for time in times]
    write_report(tmp_path / "logs/a.csv", [Entry("2024-04-06 11:30"), Entry("2024-04-07 11:30")])
    assert days(tmp_path, SETTINGS + 'timezone = "UTC"') == ["2024-04-07"] * 2


@pytest.mark.parametrize(
    ("times", "setting", "expected"),
    [
        (["3/04/24, 09:05:07", "13/04/24, 00:47"], "", ["2024-04-03", "2024-04-13"]),
        (["3/04/24, 09:05:07", "4/13/24, 00:47"], "", ["2024-03-04", "2024-04-13"]),
        (["11/03/24, 09:05"], "", ["2024-03-11"]),
        (["3/11/24, 09:05"], "", ["2024-03-11"]),
        (["5/03/24, 09:05", "3/05/24, 09:05"], "", ["2024-03-05", "2024-05-03"]),
        (["3/04/24, 09:05"], 'date_order = "month-first"', ["2024-03-04"]),
        (["24/03/05 09:05", "24/03/28 09:05"], "", ["2024-03-05", "2024-03-28"]),
        (["28 déc., 19:31", "29 févr., 08:00"], "", ["2023-12-28", "2024-02-29"]),
        (
            ["20 Apr, 19:31", "9 Nov, 10:00", "6 Apr, 00:47"],
            "",
            ["2023-04-20", "2023-11-09", "2024-04-06"],
        ),
        *thorough((["5 kwi 24, 10:00"], "", ["2024-04-05"])),
        (["5 lip 24, 10:00"], 'language = "hr"', ["2024-06-05"]),
    ],
)
def test_dates_are_settled_by_the_file_and_the_course(tmp_path, times, setting, expected):
    write_report(tmp_path / "logs/a.csv", [Entry(time) for time in times])
    assert days(tmp_path, SETTINGS + setting) == expected


@pytest.mark.parametrize(
    ("entries", "toml", "error", "words"),
    [
        ([Entry("3/04/24, 09:05")], SETTINGS, DataError, "a.csv has dates.*set date_order"),
        *thorough(([Entry("5 lip 24, 10:00")], SETTINGS, DataError, "month names.*language")),
        ([Entry("6 May, 00:47")], SETTINGS.replace("s.ALGO2", "s.X"), SettingsError, "no year"),
        ([Entry(NOON, "", "")], SETTINGS, DataError, "no user ids.*student_id"),
        ([Entry(NOON)], SETTINGS.replace("course_id", "#"), SettingsError, "set course_id"),
        (
            [Entry(NOON), Entry(NOON, deed="viewed the course with id '6'.")],
            SETTINGS,
            DataError,
            "courses 5 and 6",
        ),
        ([Entry(NOON)] * 2, SETTINGS + PSEUDONYMS, DataError, "may be a name"),
        ([Entry(NOON)], SETTINGS + 'language = "Polish"', SettingsError, "two letters"),
    ],
)
def test_a_mistake_is_named(tmp_path, entries, toml, error, words):
    write_report(tmp_path / "logs/a.csv", entries)
    with pytest.raises(error, match=words) as caught, ingested(tmp_path, toml):
        pass
    assert "CANARY" not in str(caught.value)


def test_pseudonyms_are_ids_only_when_the_settings_say_so(tmp_path, monkeypatch):
    entries = [Entry(NOON, name="007"), Entry(NOON, name="0"), Entry(NOON, name="1 as 007")]
    write_report(tmp_path / "logs/a.csv", entries, header=FRENCH)
    columns = "lms_user_id, impersonated"
    assert {user for user, _ in staged(tmp_path, columns=columns)} == {"12"}
    assert staged(tmp_path, SETTINGS + PSEUDONYMS, columns) == [
        ("007", False),
        ("0", False),
        ("007", True),
    ]
    monkeypatch.setenv("KEY", "secret")
    write_report(tmp_path / "logs/a.csv", [Entry(NOON)])
    [(user, _)] = staged(
        tmp_path, SETTINGS + PSEUDONYMS + '[matching]\nhash_key_env = "KEY"', columns
    )
    assert len(user) == 32


@pytest.mark.thorough
def test_a_site_wide_download_in_another_language(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/site.csv").write_text(
        "Kurs;Zeit;Beschreibung\n"
        "ALGO2;20. Mär. 24, 12:00;The user with id '12' viewed the course with id '5'.\n"
        "OTHER;20. Mär. 24, 12:00;The user with id '12' viewed the course with id '6'.\n"
        "-;20. Mär. 24, 11:59;The user with id '12' has logged in.\n",
        encoding="cp1252",
    )
    mapping = 'columns = { course_id = "Kurs", time = "Zeit", description = "Beschreibung" }'
    with ingested(tmp_path, SETTINGS.replace('course_id = "ALGO2"', mapping)) as ctx:
        assert rows(ctx, "SELECT course_id, date, clicks FROM daily_activity") == [
            ("ALGO2", NOON.date(), 1)
        ]
        assert counts(ctx)["rows.events.stored"] == 3


def report_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.world
def test_the_french_report_and_its_marks(tmp_path, shared):
    data = shared / "data/moodle-logs-fr"
    toml = f"""
        timezone = "Europe/Paris"
        [courses.ALGO2]
        start = 2023-11-06
        end = 2023-12-28
        [sources.download]
        kind = "moodle-logs"
        path = "{data}/logs.csv"
        course_id = "ALGO2"
        columns = {{ student_id = "Nom complet de l'utilisateur" }}
        [sources.records]
        kind = "jade"
        path = "{data}/grades.csv"
        course_id = "ALGO2"
        columns = {{ student_id = "ID", mark = "note" }}
        pass_mark = 10
    """
    marks = dict(report_rows(data / "grades.csv"))
    expected = Counter()
    for time, user, *_, component, title in report_rows(data / "logs.csv"):
        # The report does not say whether its survey was anonymous.
        if component == "Feedback":
            continue
        day, month, _ = time.split(" ", 2)
        if month in ("nov.", "déc.") and user in marks and title != "Utilisateur évalué":
            when = date(2023, 11 if month == "nov." else 12, int(day))
            expected[user, str(when)] += when >= date(2023, 11, 6)
    with ingested(tmp_path, toml, is_plausible=True) as ctx:
        assert activity(ctx) == +expected
        assert counts(ctx)["rows.events.stored"] == 26_574 - 248
        assert counts(ctx)["unknown_grades"] == list(marks.values()).count("ABS")
        assert dict(
            rows(ctx, "SELECT student_id, passed FROM enrolments WHERE known_until > $1", TODAY)
        ) == {
            student: None if mark == "ABS" else float(mark) >= 10 for student, mark in marks.items()
        }


@pytest.mark.world
def test_the_english_report_alone(tmp_path, shared):
    path = shared / "data/moodle-logs-en/logs.csv"
    toml = SETTINGS.replace("logs/*", str(path)).replace("2024-06-20", "2018-07-12")
    expected = Counter(
        (text.split("'")[1], str(datetime.strptime(time, "%d/%m/%y, %H:%M").date()))
        for time, *_, title, text, _, _ in report_rows(path)
        if text.startswith("The user") and "completion" not in title and "29/02" not in time
    )
    with ingested(tmp_path, toml.replace("2024-02-19", "2018-02-28")) as ctx:
        assert activity(ctx) == expected
        assert counts(ctx, "rows.events") == {
            "rows.events.read": 2140,
            "rows.events.stored": 2137,
            "rows.events.quarantined": 3,
        }


@pytest.mark.parametrize(("columns", "expected"), [("", True), (PSEUDONYMS, False)])
def test_only_ids_from_the_description_are_moodles(tmp_path, columns, expected):
    (tmp_path / "stillhere.toml").write_text(SETTINGS + columns)
    with opened(tmp_path) as ctx:
        assert ctx.settings.sources["download"].has_moodle_ids is expected


@pytest.mark.world
@pytest.mark.parametrize(
    ("case", "students", "clicks"),
    [
        ("tutor-scored", 12, 84),
        ("attendance-self-marked", 13, 91),
        ("spanish-minimal-mapping", 13, 85),
        ("excel-half-swapped", 12, 84),
        ("mysql-outfile", 12, 84),
    ],
)
def test_the_small_cases(tmp_path, shared, case, students, clicks):
    shutil.copytree(shared / "cases" / case, tmp_path, dirs_exist_ok=True)
    with ingested(tmp_path) as ctx:
        assert rows(ctx, "SELECT count(*) FROM enrolments") == [(students,)]
        assert rows(ctx, "SELECT sum(clicks), min(date) FROM daily_activity") == [
            (clicks, date(2024, 3, 4))
        ]


@pytest.mark.world
@pytest.mark.parametrize("course", ["CAT101-24S1", "BLIND101-24S1"])
def test_a_real_moodles_downloads_give_its_students_and_their_days(tmp_path, shared, course):
    data = shared / "data/moodle-two-terms"
    users = pl.read_csv(max(data.glob("*/mdl_user.csv")), infer_schema=False)
    truth = (
        pl.read_csv(data / "truth_days.csv", infer_schema=False)
        .filter(course=course)
        .join(users, on="idnumber")
    )
    toml = SETTINGS.replace("logs/*", str(data / f"logs_{course}.csv"))
    with ingested(tmp_path, toml.replace("Pacific/Auckland", "UTC")) as ctx:
        # One teacher looks like a student until the day that they first mark work.
        staff = rows(ctx, "SELECT student_id FROM enrolments WHERE state = 'staff'")
        found = {(user, day) for user, day in activity(ctx) if (user,) not in staff}
    expected = set(truth.select("id", "date").rows())
    assert {student for student, _ in found} == set(truth["id"])
    assert found <= expected
    # A teacher's report leaves out the hand-ins of blind-marked work.
    assert course.startswith("BLIND") or found == expected


@pytest.mark.thorough
def test_one_source_holds_many_courses_and_an_old_download_holds_only_its_own(tmp_path):
    names = ["logs_A-24S1_20240401-0900 (1).csv", "B-24S1/march.csv", "logs_C-24S1.csv"]
    for number, (name, last) in enumerate(zip(names, (20, 17, 5), strict=True)):
        view = f"viewed the course with id '{number + 2}'."
        write_report(
            tmp_path / "logs" / name,
            [Entry(NOON.replace(day=last), deed=view)],
            "%Y-%m-%d %H:%M:%S",
        )
    text = SETTINGS.replace("courses.ALGO2", "terms.24S1").replace('course_id = "ALGO2"', "")
    with ingested(tmp_path, text.replace("logs/*", "logs/**/*.csv")) as ctx:
        found = rows(ctx, "SELECT course_id, day(date) FROM daily_activity ORDER BY ALL")
        assert found == [("A-24S1", 20), ("B-24S1", 17), ("C-24S1", 5)]
        courses = [course for course, _ in found]
        assert freshness.held_courses(ctx, NOON.date(), courses) == {"C-24S1"}
        assert set(freshness.stale_data(ctx, NOON.date(), courses)["course_id"]) == set(courses[1:])
