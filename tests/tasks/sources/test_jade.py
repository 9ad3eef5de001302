"""A registrar's extracts, from the file to the core tables."""

from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.core import funnel
from stillhere.tasks.features.cohort import outcomes
from stillhere.tasks.ingest.staging import staging
from support.project import TODAY, counts, ingested, opened, rows, staged

COURSE = "MATH101-22S1"
HEADER = "USER_ID,COURSE_CODE,GRADE,GPAVALUE,GRADERESULT,ENROLMENT_DATE,WITHDRAWAL_DATE"
SETTINGS = """
timezone = "Pacific/Auckland"
[terms.22S1]
start = 2022-02-17
end = 2022-06-25
[sources.records]
kind = "jade"
path = "jade/*"
"""
LATER = date(2023, 1, 1)


def write(folder, name, *lines, header=HEADER):
    path = folder / "jade" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header, *lines, ""]), encoding="utf-8")
    return path


def line(student, grade="", gpa="", result="", enrolled="", withdrawn="", course=f"{COURSE} (C)"):
    return ",".join([str(student), course, grade, gpa, result, enrolled, withdrawn])


def classmates(count=30):
    return [line(f"c{number}") for number in range(count)]


def known(ctx, day, columns="state"):
    """What the core tables knew of each student on a day, classmates apart."""
    found = rows(
        ctx,
        f"SELECT student_id, {columns} FROM enrolments "
        "WHERE known_from <= $1 AND $1 < known_until AND student_id NOT SIMILAR TO 'c[0-9]+'",
        date.fromisoformat(str(day)),
    )
    return {student: facts[0] if len(facts) == 1 else tuple(facts) for student, *facts in found}


def read(folder, columns):
    with staged(folder, SETTINGS) as ctx:
        return rows(ctx, f"SELECT student_id, {columns} FROM staged.records ORDER BY row")


def message(ctx, check):
    return " ".join(finding.message for finding in ctx.findings if finding.check_name == check)


SCALE = ["A+", "A", "A-", "B+", "B", "B-", "C+", "C", "C-"]
GRADES = {grade: ("enrolled", True, 9 - place) for place, grade in enumerate(SCALE)} | {
    "D": ("enrolled", False, 0),
    "E": ("enrolled", False, -1),
    "X": ("enrolled", False, -3),
    "P": ("enrolled", True, None),
    "S": ("enrolled", True, None),
    "R": ("enrolled", True, None),
    "F": ("enrolled", False, None),
    "I": ("enrolled", None, None),
    "WD": ("withdrawn", False, None),
    "WDFR": ("refunded", None, None),
    "b−": ("enrolled", True, 4),
}
# Words outrank numbers, and a withdrawing grade outranks both.
CLASHES = {
    line("points", gpa="1"): ("enrolled", True),
    line("no_points", gpa="0"): ("enrolled", False),
    line("result", result="Fail"): ("enrolled", False),
    line("incomplete", "I", "0", "Fail"): ("enrolled", None),
    line("unknown", "ZZ", "0"): ("enrolled", None),
    line("left", "WD", "0", "Fail", withdrawn="2022-04-01"): ("withdrawn", False),
    line("dated", withdrawn="2022-04-01"): ("withdrawn", False),
    line("passed_too", "B", withdrawn="2022-04-01"): ("enrolled", True),
    line("conceded", "D", "0", "Pass"): ("enrolled", True),
}
CAMPUS_AND_DISTANCE = [
    line("moved", "WDFR"),
    line("moved", "B", course=f"{COURSE} (D)"),
    line("stayed", "E", course="math101-22s1(c)"),
    line("stayed", "WD", withdrawn="2022-03-01", course=f"{COURSE} (D)"),
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder, grades = tmp_path_factory.mktemp("graded"), (line(each, each) for each in GRADES)
    write(folder, "2022-08-01.csv", *grades, *CLASHES, *CAMPUS_AND_DISTANCE)
    with ingested(folder, SETTINGS) as ctx:
        yield ctx


def test_each_of_jades_grades_has_its_meaning(graded):
    found = known(graded, LATER, "state, passed, gpa")
    assert {grade: found[grade] for grade in GRADES} == GRADES
    assert "(ZZ) in 1 of the rows" in message(graded, "unknown_grades")


def test_words_outrank_numbers_and_a_withdrawing_grade_outranks_both(graded):
    found = known(graded, LATER, "state, passed")
    assert {row: found[row.partition(",")[0]] for row in CLASHES} == CLASHES
    assert counts(graded, "grade_against") == {"grade_against_result": 1}


def test_of_campus_and_distance_records_the_enrolled_one_stands(graded):
    found = known(graded, LATER, "course_id, state, passed")
    assert found["moved"] == (COURSE, "enrolled", True)
    assert found["stayed"] == (COURSE, "enrolled", False)


def test_zeros_for_a_whole_class_are_no_results(tmp_path):
    write(tmp_path, "2022-03-20.csv", line("a", gpa="0"), line("b", gpa="0.0"))
    assert read(tmp_path, "passed") == [("a", None), ("b", None)]


def test_in_a_first_extract_each_fact_is_known_on_its_own_date(tmp_path):
    write(
        tmp_path,
        "jade_2022-12-01.csv",
        line("passed", "A"),
        line("late", "A", enrolled="25/02/2022"),
        line("left", "WD", withdrawn="01/04/2022"),
        line("undated", "WD"),
        line("refunded", "WDFR"),
    )
    with ingested(tmp_path, SETTINGS) as ctx:
        assert "late" not in known(ctx, "2022-02-24")
        assert known(ctx, "2022-02-25")["late"] == "enrolled"
        assert known(ctx, "2022-03-31")["left"] == "enrolled"
        assert known(ctx, "2022-04-01")["left"] == "withdrawn"
        assert known(ctx, "2022-07-15", "passed, gpa")["passed"] == (None, None)
        assert known(ctx, "2022-07-16", "passed, gpa")["passed"] == (True, 8)
        ended = outcomes(ctx.db, [COURSE], LATER)
        assert dict(
            ended.filter(state="withdrawn").select("student_id", "withdrawn_on").rows()
        ) == {
            "left": date(2022, 4, 1),
            "undated": None,
        }
        assert "refunded" not in ended["student_id"]


@pytest.mark.thorough
@pytest.mark.parametrize("nights", [["12"], ["1", "2"], ["2", "1"]])
def test_a_later_extract_corrects_without_changing_what_was_known(tmp_path, nights):
    extracts = {
        "1": (
            "2022-03-10.csv",
            line("backdated"),
            line("undated"),
            line("gone"),
            line("mended", "WD", withdrawn="2022-03-01"),
        ),
        "2": (
            "2022-04-10.csv",
            line("backdated", "WD", withdrawn="2022-03-15"),
            line("undated", "WD"),
            line("mended"),
        ),
    }
    for night in nights:
        for extract in night:
            write(tmp_path, *extracts[extract], *classmates())
        with ingested(tmp_path, SETTINGS) as ctx:
            before, after = (
                known(ctx, day, "state, withdrawn_on") for day in ("2022-04-09", "2022-04-10")
            )
    assert before == {
        "backdated": ("enrolled", None),
        "undated": ("enrolled", None),
        "gone": ("enrolled", None),
        "mended": ("withdrawn", date(2022, 3, 1)),
    }
    assert after == {
        "backdated": ("withdrawn", date(2022, 3, 15)),
        "undated": ("withdrawn", date(2022, 4, 10)),
        "gone": ("vanished", None),
        "mended": ("enrolled", None),
    }


def extract_dates(ctx):
    return [
        str(day)
        for (day,) in rows(ctx, "SELECT DISTINCT extract_date FROM history.extracts ORDER BY 1")
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("setting", ["", "extract_date = 2022-03-10\n"])
def test_a_file_overwritten_in_place_keeps_each_versions_facts(tmp_path, setting):
    write(tmp_path, "grades.csv", line("a"), line("b", "ABS"))
    with ingested(tmp_path, SETTINGS + setting, today=date(2022, 3, 11)):
        pass
    (tmp_path / "jade/grades.csv").rename(tmp_path / "jade/old.csv")
    write(tmp_path, "grades.csv", line("a", "WD", withdrawn="2022-03-12"), line("b", "ABS"))
    with ingested(tmp_path, today=date(2022, 4, 11)):
        pass
    mapped = SETTINGS + setting + 'grades = { abs = "fail" }'
    with ingested(tmp_path, mapped, today=date(2022, 9, 1)) as ctx:
        assert extract_dates(ctx) == ["2022-03-10", "2022-04-10"]
        assert known(ctx, "2022-04-09")["a"] == "enrolled"
        assert known(ctx, "2022-04-10")["a"] == "withdrawn"
        assert known(ctx, LATER, "passed")["b"] is False


def test_a_column_dates_the_extract_before_the_name_and_that_before_the_setting(tmp_path):
    write(
        tmp_path,
        "2022-01-01.csv",
        "a,M-22S1,2022-03-01",
        "a,M-22S1,2022-03-02",
        header="user_id,course,Extract date",
    )
    write(tmp_path, "jade_20220303.csv", line("a"))
    write(tmp_path, "plain.csv", line("a"))
    with staged(tmp_path, SETTINGS + "extract_date = 2022-03-04") as ctx:
        dates = rows(ctx, "SELECT extract_date FROM staged.records ORDER BY 1")
    assert dates == [(date(2022, 3, day),) for day in (1, 2, 3, 4)]


@pytest.mark.thorough
def test_records_that_are_stored_in_parts_are_the_same(tmp_path, monkeypatch):
    def stored(folder):
        folder.mkdir()
        for day, students in (("03-10", "abcdefg"), ("04-10", "abcdefh")):
            courses = [f"STAT10{n}-22S1" for n in range(6)]
            write(
                folder, f"2022-{day}.csv", *(line(s, course=c) for s in students for c in courses)
            )
        with ingested(folder, SETTINGS) as ctx:
            return [rows(ctx, f"FROM history.{t} ORDER BY ALL") for t in ("records", "extracts")]

    whole = stored(tmp_path / "whole")
    monkeypatch.setattr("stillhere.tasks.ingest.history.RECORDS_AT_ONCE", 25)
    assert stored(tmp_path / "parts") == whole
    assert len(whole[0]) == 6 * (7 + 2)


@pytest.mark.thorough
def test_an_extract_speaks_only_for_its_courses_and_may_come_in_parts(tmp_path):
    write(tmp_path, "2022-03-10.csv", line("a"), line("other", course="STAT101-22S1"))
    write(tmp_path, "campus_2022-04-10.csv", line("a"))
    with ingested(tmp_path, SETTINGS):
        pass
    write(tmp_path, "distance_2022-04-10.csv", line("b", course=f"{COURSE} (D)"))
    with ingested(tmp_path) as ctx:
        assert known(ctx, LATER) == dict.fromkeys(["a", "b", "other"], "enrolled")


@pytest.mark.thorough
def test_an_undated_part_still_stands_when_only_the_other_is_overwritten(tmp_path):
    write(tmp_path, "campus.csv", line("a"), *classmates())
    write(tmp_path, "distance.csv", line("b", course=f"{COURSE} (D)"))
    with ingested(tmp_path, SETTINGS, today=date(2022, 3, 11)):
        pass
    write(tmp_path, "campus.csv", line("a", "WD"), *classmates())
    with ingested(tmp_path, today=date(2022, 4, 11)) as ctx:
        assert known(ctx, LATER) == {"a": "withdrawn", "b": "enrolled"}


def test_two_versions_with_one_date_are_refused(tmp_path):
    write(tmp_path, "new.csv", line("a", "WD"), *classmates())
    write(tmp_path, "old.csv", line("a"), *classmates())
    with (
        pytest.raises(DataError, match=r"new\.csv and old\.csv are both"),
        ingested(tmp_path, SETTINGS),
    ):
        pass


@pytest.mark.thorough
def test_a_fifth_of_a_course_vanishing_is_a_broken_file_and_nothing_is_lost(tmp_path):
    write(tmp_path, "2022-03-10.csv", line("a"), *classmates(29))
    with ingested(tmp_path, SETTINGS):
        pass
    write(tmp_path, "2022-04-10.csv", *classmates(24))
    with pytest.raises(DataError, match=r"2022-04-10\.csv.*6 of the 30"), ingested(tmp_path):
        pass
    (tmp_path / "jade/2022-04-10.csv").unlink()
    with ingested(tmp_path) as ctx:
        assert known(ctx, LATER) == {"a": "enrolled"}


def test_bad_rows_are_quarantined_and_their_students_have_not_vanished(tmp_path):
    write(tmp_path, "2022-03-10.csv", line("a"), line("b"), *classmates(90))
    bad = [line("a", withdrawn="CANARY"), line("CANARY Smith"), line("1.23E+11"), f"b,{COURSE},W"]
    write(tmp_path, "2022-04-10.csv", *bad, *classmates(90), "Total,,,,,,")
    with ingested(tmp_path, SETTINGS) as ctx:
        quarantine = rows(ctx, "SELECT file, row, reason FROM quarantine ORDER BY row")
        assert [found[:2] for found in quarantine] == [
            ("2022-04-10.csv", row) for row in (2, 3, 4, 5)
        ]
        assert "CANARY" not in str([quarantine, ctx.findings])
        assert known(ctx, LATER) == {"a": "enrolled", "b": "enrolled"}
        assert counts(ctx, "rows.records") == {
            "rows.records.read": 187,
            "rows.records.stored": 182,
            "rows.records.quarantined": 4,
            "rows.records.excluded.a_row_of_totals": 1,
        }


def test_only_an_unknown_grade_that_looks_like_a_code_is_quoted(tmp_path):
    write(tmp_path, "2022-08-01.csv", line("a", "ABS"), line("b", "see CANARY"), line("d", "Ann"))
    with staged(tmp_path, SETTINGS) as ctx:
        assert "grade (ABS) in 3 of the rows of 2022-08-01.csv, first at row 2" in message(
            ctx, "unknown_grades"
        )
        assert rows(ctx, "SELECT passed FROM staged.records") == [(None,)] * 3


@pytest.mark.thorough
def test_a_mapping_serves_another_registrar(tmp_path):
    lines = [
        "007;MATH101;22S1;12,5;F",
        "008;MATH101;22S1;9;P",
        "009;MATH101;22S1;HD;F",
        "010;MATH101;22S1;;Off",
    ]
    write(tmp_path, "2022-08-01.csv", *lines, header="Numéro;Unit;Period;Grade;Status")
    toml = SETTINGS + (
        'columns = { student_id = "numero", course_id = "Unit", term = "Period", mark = "Grade" }\n'
        'grades = { HD = "A+" }\nstatuses = { Off = "withdrawn" }\n'
    )
    with ingested(tmp_path, toml + "pass_mark = 10") as ctx:
        assert known(ctx, LATER, "course_id, state, passed, mark") == {
            "007": (COURSE, "enrolled", True, 12.5),
            "008": (COURSE, "enrolled", False, 9),
            "009": (COURSE, "enrolled", True, None),
            "010": (COURSE, "withdrawn", False, None),
        }


@pytest.mark.parametrize(
    ("lines", "header", "setting", "error", "words"),
    [
        (["a,M,55", "b,M,40"], "USER_ID,COURSE_CODE,GRADE", "", SettingsError, "set pass_mark"),
        (["a,A"], "USER_ID,GRADE", "", DataError, "x.csv has no column named COURSE_CODE"),
        ([line("a")], HEADER, 'columns = { mark = "note" }', DataError, "no column named note"),
        ([line("a")], HEADER, 'columns = { marks = "note" }', SettingsError, "did you mean mark"),
        ([line("a")], HEADER, 'grades = { ABS = "bad" }', SettingsError, "ABS cannot mean bad"),
        ([line("a", withdrawn="03/04/2022")], HEADER, "", DataError, "set date_order"),
    ],
)
def test_a_mistake_is_named(tmp_path, lines, header, setting, error, words):
    write(tmp_path, "x.csv", *lines, header=header)
    with pytest.raises(error, match=words), ingested(tmp_path, SETTINGS + setting):
        pass


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_files_give_the_same_records(tmp_path, suffix):
    frame = pl.DataFrame(
        {
            "user_id": [101.0, 102.0],
            "course_code": [COURSE] * 2,
            "gpavalue": [4.0, None],
            "withdrawal_date": [None, date(2022, 4, 3)],
        }
    )
    (tmp_path / "jade").mkdir()
    save = frame.write_excel if suffix == "xlsx" else frame.write_parquet
    save(tmp_path / "jade" / f"2022-08-01.{suffix}")
    assert read(tmp_path, "state, passed, gpa, withdrawn_on") == [
        ("101", "enrolled", True, 4, None),
        ("102", "withdrawn", None, None, date(2022, 4, 3)),
    ]


def test_only_listed_attributes_are_loaded_and_ages_come_in_bands(tmp_path):
    lines = [
        "a,M-22S1,19,Female,CANARY",
        "b,M-22S1,35,FEMALE,CANARY",
        "d,M-22S1,2001-02-03,,CANARY",
    ]
    write(tmp_path, "x.csv", *lines, header="USER_ID,COURSE_CODE,AGE,GENDER,ETHNICITY")
    with ingested(tmp_path, SETTINGS + '[audit]\nattributes = ["age", "gender"]') as ctx:
        assert rows(ctx, "SELECT student_id, value FROM protected_attributes ORDER BY ALL") == [
            ("a", "FEMALE"),
            ("a", "under 20"),
            ("b", "35 and over"),
            ("b", "FEMALE"),
        ]


def write_moodle(folder, students, *events):
    """A site on which student n has the account 100 + n. An event is name, student and day."""
    log = [
        f"{id},\\core\\event\\{name},{100 + student},{100 + student},{student},5,"
        f"{datetime.fromisoformat(f'{day}T00:00Z').timestamp():.0f}"
        for id, (name, student, day) in enumerate(events, 1)
    ]
    tables = {
        "user": ["id,idnumber", *(f"{100 + student},{student}" for student in students)],
        "enrol": ["id,enrol,courseid,status", "1,manual,5,0"],
        "user_enrolments": ["id,enrolid,userid,status,timecreated", "2,1,102,0,1643673600"],
        "course": ["id,shortname", f"5,{COURSE}"],
        "logstore_standard_log": [
            "id,eventname,userid,relateduserid,objectid,courseid,timecreated",
            *log,
        ],
    }
    for table, lines in tables.items():
        (folder / f"mdl_{table}.csv").write_text("\n".join(lines))
    return '[sources.lms]\nkind = "moodle-tables"\npath = "."'


@pytest.mark.thorough
def test_an_undated_withdrawal_takes_the_date_of_moodles_unenrolment(tmp_path):
    events = (
        ("user_enrolment_created", 1, "2022-02-01"),
        ("user_enrolment_deleted", 1, "2022-04-05"),
    )
    moodle = write_moodle(tmp_path, [1, 2], *events)
    write(tmp_path, "2022-08-01.csv", line(1, "WD"), line(2, "WD"))
    with ingested(tmp_path, SETTINGS + moodle) as ctx:
        assert known(ctx, LATER, "withdrawn_on") == {"1": date(2022, 4, 5), "2": None}
        funnel.report(ctx, LATER)
        assert counts(ctx)["undated_withdrawals"] == 1


@pytest.mark.thorough
def test_the_funnel_of_a_course_like_the_papers(tmp_path):
    clicks = [("course_viewed", student, "2022-02-17") for student in range(1, 544)]
    moodle = write_moodle(tmp_path, range(1, 567), *clicks)
    twice = [
        line(1, "WDFR", course=f"{COURSE} (D)"),
        line(570, "WDFR"),
        line(570, "WDFR", course=f"{COURSE} (D)"),
    ]
    write(tmp_path, "2022-08-01.csv", *(line(student, "B") for student in range(1, 570)), *twice)
    with ingested(tmp_path, SETTINGS + moodle) as ctx:
        assert funnel.report(ctx, LATER).select(*funnel.STEPS).rows() == [(572, 570, 569, 566, 543)]


@pytest.mark.thorough
@settings(max_examples=15)
@given(
    students=st.lists(
        st.tuples(st.sampled_from(["A+", "C-", "D", "I", "WD"]), st.integers(13, 28))
    ),
    style=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%Y", "%Y%m%d"]),
    separator=st.sampled_from(",;\t"),
    spell=st.sampled_from([str, str.lower, " {} ".format]),
    nothing=st.sampled_from(["", "NULL", "-", "0000-00-00"]),
)
def test_however_an_extract_is_typed_its_records_are_the_same(
    tmp_path_factory, students, style, separator, spell, nothing
):
    table, expected = [["COURSE_CODE", "USER_ID", "GRADE", "WITHDRAWAL_DATE"]], []
    for number, (grade, day) in enumerate(students):
        left = date(2022, 3, day) if grade == "WD" else None
        table.append(
            [f"{COURSE} (D)", f"0{number}", grade, left.strftime(style) if left else nothing]
        )
        expected.append(
            (COURSE, f"0{number}", {"A+": True, "C-": True, "D": False}.get(grade), left, None)
        )
    header, *lines = (separator.join(map(spell, row)) for row in table)
    folder = tmp_path_factory.getbasetemp() / "typed"
    write(folder, "a.csv", *lines, header=header)
    (folder / "stillhere.toml").write_text(SETTINGS)
    with opened(folder) as ctx, staging(ctx, TODAY, folder / "scratch") as stage:
        stage.read("records")
        columns = "course_id, student_id, passed, withdrawn_on, problem"
        assert rows(ctx, f"SELECT {columns} FROM staged.records ORDER BY row") == expected


@pytest.mark.thorough
def test_a_later_pass_does_not_show_through_a_withdrawal_date(tmp_path):
    lines = [f"{grade or 'blank'},{COURSE},{grade},2022-03-01," for grade in ("", "B", "E")]
    lines.append(f"graduate,{COURSE},B,2022-08-01,2022-07-01")
    write(tmp_path, "a.csv", *lines, header="USER_ID,COURSE_CODE,GRADE,WITHDRAWAL_DATE,Result date")
    with ingested(tmp_path, SETTINGS) as ctx:
        left = dict.fromkeys(["blank", "B", "E"], "withdrawn")
        assert known(ctx, "2022-03-05") == left | {"graduate": "enrolled"}
        outcomes = {"blank": False, "B": True, "E": False, "graduate": True}
        assert known(ctx, LATER, "passed") == outcomes


@pytest.mark.thorough
def test_a_status_shows_that_a_student_came_back_if_it_also_shows_who_left(tmp_path):
    header = "USER_ID,COURSE_CODE,Status,GRADE,WITHDRAWAL_DATE"
    statuses = {"back": "Enrolled,", "gone": "Withdrawn,", "odd": "Withdrawn,B"}
    lines = [f"{student},{COURSE},{status},2022-03-01" for student, status in statuses.items()]
    write(tmp_path, "2022-03-20.csv", *lines, header=header)
    with ingested(tmp_path, SETTINGS) as ctx:
        assert known(ctx, "2022-03-19") == dict.fromkeys(statuses, "withdrawn")
        assert known(ctx, "2022-03-20") == {
            "back": "enrolled",
            "gone": "withdrawn",
            "odd": "withdrawn",
        }
        assert "in 1 of its rows" in message(ctx, "pass_after_withdrawal")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "grade", "setting", "expected"),
    [
        ("a.csv", "WD", "", True),
        ("a.csv", "", "pass_gpa = 2", False),
        ("a.csv", "WD", "extract_date = 2022-03-10", False),
        ("2022-03-10.csv", "WD", "", False),
    ],
)
def test_only_new_content_in_an_undated_file_is_a_revision(
    tmp_path, name, grade, setting, expected
):
    today = date(2022, 3, 11)
    write(tmp_path, name, line("a"))
    write(tmp_path, "distance.csv", line("b"))
    with ingested(tmp_path, SETTINGS, today=today):
        pass
    write(tmp_path, name, line("a", grade))
    (tmp_path / "stillhere.toml").write_text(SETTINGS + setting)
    with opened(tmp_path) as ctx, staging(ctx, today, tmp_path / "scratch") as stage:
        stage.read("records")
        assert rows(ctx, "SELECT is_revision FROM staged.records") == [(expected,)] * 2


@pytest.mark.thorough
def test_a_file_overwritten_on_the_day_of_its_first_read_leaves_the_past_alone(tmp_path):
    today = date(2022, 4, 11)
    write(tmp_path, "a.csv", line("a"))
    with ingested(tmp_path, SETTINGS, today=today):
        pass
    write(tmp_path, "a.csv", line("a", "WD", withdrawn="2022-03-01"))
    for setting in ("", "pass_gpa = 2"):
        with ingested(tmp_path, SETTINGS + setting, today=today) as ctx:
            assert known(ctx, "2022-04-09") == {"a": "enrolled"}
            assert known(ctx, "2022-04-10") == {"a": "withdrawn"}
