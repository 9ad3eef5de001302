"""Statuses, grades and scales as other systems than Jade have them, as far as the staged rows."""

from datetime import date

import pytest
import xlsxwriter

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.sources.registrar.codes import codes_of
from stillhere.tasks.sources.registrar.columns import RegistrarColumns
from stillhere.tasks.sources.registrar.systems import SYSTEMS
from support.project import rows, staged

SOURCE = '[sources.sis]\nkind = "{}"\npath = "roll_2025-06-01.*"\ncourse_id = "C"\n'
DAY = date(2025, 3, 20)


def read(folder, header, lines, more="", kind="registrar", columns="state, passed"):
    """Each line's staged columns, and the questions by name."""
    numbered = [f"s{number};{line}" for number, line in enumerate(lines)]
    (folder / "roll_2025-06-01.csv").write_text("\n".join([header, *numbered]))
    with staged(folder, SOURCE.format(kind) + more) as ctx:
        found = rows(ctx, f"SELECT {columns} FROM staged.records ORDER BY row")
        return dict(zip(lines, found, strict=True)), {q.check_name: q for q in ctx.questions}


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=list(SYSTEMS))
def test_a_systems_file_names_real_columns_and_plain_codes(system):
    assert system.columns.keys() <= RegistrarColumns.model_fields.keys()
    codes = [*system.by_grade, *system.by_status]
    assert codes_of(codes) == codes
    assert system.points.keys() <= system.by_grade.keys()


def test_banners_status_date_counts_only_for_those_who_left(tmp_path):
    expected = {
        "RE;20-MAR-25;;3": ("enrolled", None, None, None, 3),
        "rw;20-MAR-25;D;4": ("enrolled", True, None, "D", 4),
        "RE;20-MAR-25;F;3": ("enrolled", False, None, "F", 3),
        "RE;20-MAR-25;I;3": ("enrolled", None, None, "I", 3),
        "RE;20-MAR-25;W;3": ("withdrawn", None, None, "W", 3),
        "WC;20-MAR-25;;3": ("withdrawn", None, DAY, None, 3),
        "DD;20-MAR-25;;0": ("dropped", None, DAY, None, 0),
        "DW;20-MAR-25;W;3": ("withdrawn", None, DAY, "W", 3),
        "WL;20-MAR-25;;": ("waitlisted", None, None, None, None),
    }
    header = "SPRIDEN_ID;SFRSTCR_RSTS_CODE;SFRSTCR_RSTS_DATE;SFRSTCR_GRDE_CODE;SFRSTCR_CREDIT_HR"
    columns = "state, passed, withdrawn_on, grade, course_credits"
    assert read(tmp_path, header, list(expected), "", "banner", columns) == (expected, {})


def test_peoplesofts_letters_mean_one_thing_as_a_status_and_another_as_a_grade(tmp_path):
    expected = {
        "E;2025-01-02;;D;3": ("enrolled", True, None, 1),
        "D;2025-03-20;;;": ("dropped", None, DAY, None),
        "W;2025-01-02;;;": ("waitlisted", None, None, None),
        "E;2025-01-02;2025-03-20;W;0": ("withdrawn", None, DAY, None),
        "E;2025-01-02;;W;0": ("withdrawn", None, None, None),
    }
    header = "EMPLID;STDNT_ENRL_STATUS;STATUS_DT;ENRL_DROP_DT;CRSE_GRADE_OFF;GRADE_POINTS"
    columns, more = "state, passed, withdrawn_on, gpa", 'grades = { W = "withdrawn" }'
    assert read(tmp_path, header, list(expected), more, "peoplesoft", columns) == (expected, {})


def test_a_status_under_grades_has_no_meaning_and_is_to_be_moved(tmp_path):
    grades = 'grades = { D = "pass", OK = "unknown", GO = "withdrawn", Dropped = "withdrawn" }\n'
    lines = ["D;", "OK;D", "GO;", "Dropped;"]
    found, asked = read(tmp_path, "Student;Status;Grade", lines, grades)
    assert found["D;"] == ("enrolled", None)
    question = asked["unknown_statuses"]
    assert question.stops
    assert "status column, Status," in question.text
    assert "move" in question.text
    assert question.lines == (
        'statuses = { D = "?", Dropped = "withdrawn", GO = "withdrawn", OK = "enrolled" }',
    )
    answer = question.lines[0].replace("?", "Dropped")
    found, asked = read(tmp_path, "Student;Status;Grade", lines, grades + answer)
    assert [state for state, _ in found.values()] == ["dropped", "enrolled", *["withdrawn"] * 2]
    assert not asked


@pytest.mark.parametrize(
    ("header", "lines", "stops", "line"),
    [
        ("Status", ["RE;", "DD;", "ZZ;"], True, 'DD = "dropped", RE = "enrolled", ZZ = "?"'),
        ("Status", ["E;", "W;"], True, 'E = "?", W = "?"'),
        ("STDNT_ENRL_STATUS", ["E;", "W;"], True, 'E = "enrolled", W = "waitlisted"'),
        ("Status", ["DD;"], True, 'DD = "dropped"'),
        ("Status", ["inscrit;", "inscrit;9", "inscrit;11"], False, 'inscrit = "?"'),
        ("Status", ["T;12", "N;8"], False, 'N = "?", T = "?"'),
        ("Status", ["Enrolled;", "ask CANARY;"], True, '"the status" = "?"'),
    ],
)
def test_an_unknown_status_stops_the_run_if_it_may_decide_who_is_scored(
    tmp_path, header, lines, stops, line
):
    more = f'pass_mark = 10\ncolumns = {{ status = "{header}" }}'
    found, asked = read(tmp_path, f"Student;{header};Mark", lines, more)
    question = asked["unknown_statuses"]
    assert (question.stops, question.lines) == (stops, (f"statuses = {{ {line} }}",))
    assert "CANARY" not in question.message
    assert [passed is None for _, passed in found.values()] == [n.endswith(";") for n in lines]


def test_a_column_can_be_left_unread(tmp_path):
    found = read(tmp_path, "Student;Status", ["FT", "PT"], 'columns = { status = "" }')
    assert found == (dict.fromkeys(["FT", "PT"], ("enrolled", None)), {})


def test_only_a_grade_that_is_known_or_a_number_is_kept(tmp_path):
    kept = {"hd;": "HD", "d;Pass": "D", "2,30;": "2.3", "ZZ;": None, "ask CANARY;Pass": None}
    more = 'grades = { HD = "pass" }\npass_mark = 2'
    found, _ = read(tmp_path, "Student;Grade;Result", list(kept), more, columns="grade, records")
    assert {line: grade for line, (grade, _) in found.items()} == kept
    assert "CANARY" not in str(found.values())


GERMAN = ["1,0", "1,7", "3,3", "4,0", "5,0", "0"]


@pytest.mark.parametrize(
    ("marks", "more", "passed", "is_asked"),
    [
        (GERMAN, "pass_mark = 4", None, True),
        (GERMAN, "pass_mark = 4\nbest_mark = 1", [True] * 4 + [False, None], False),
        (GERMAN, "pass_mark = 4\nbest_mark = 5", [False] * 3 + [True] * 2 + [False], False),
        (["30", "40", "60"], "pass_mark = 50", None, True),
        # No scale on which low is good runs from 0 to 20.
        (["0", "3", "7", "8", "18"], "pass_mark = 10", [False] * 4 + [True], False),
    ],
)
def test_a_scale_that_fails_most_of_a_class_needs_its_best_mark(
    tmp_path, marks, more, passed, is_asked
):
    found, asked = read(tmp_path, "Student;Mark", marks, more)
    assert [q.stops and "best_mark" in q.message for q in asked.values()] == [True] * is_asked
    assert is_asked or [each for _, each in found.values()] == passed


def test_a_grade_in_a_workbook_matches_its_key_as_text_or_as_a_number(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "roll_2025-06-01.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Student", "Grade", "Status"])
        for row, grade in enumerate([1, "1,0", "1.0", 1.3, "1,3", 5, "05"], 1):
            sheet.write_row(row, 0, [f"s{row}", grade, 1 if row % 2 else "01"])
    more = (
        'grades = { "1,0" = "pass", "1.30" = "pass", 5 = "fail" }\nstatuses = { 01 = "enrolled" }'
    )
    with staged(tmp_path, SOURCE.format("registrar") + more) as ctx:
        found = rows(ctx, "SELECT grade, passed FROM staged.records ORDER BY row")
        assert found == [("1", True)] * 3 + [("1.3", True)] * 2 + [("5", False)] * 2
        assert not ctx.questions


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("best_mark = 1", "best_mark needs a pass_mark"),
        ('statuses = { D = "fail" }', "dropped"),
        ('grades = { WL = "waitlisted" }', "under statuses"),
        ('grades = { 1.3 = "pass" }', 'write "1.3"'),
        ('grades = { "1,0" = "pass", 1 = "fail" }', "one code with two meanings"),
    ],
)
def test_a_mistake_in_the_meanings_is_named(tmp_path, more, words):
    with pytest.raises(SettingsError, match=words):
        read(tmp_path, "Student;Grade", ["A"], more)
