"""Extracts whose grades, marks or dates must not be taken at their word."""

import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest.staging import staging
from support.project import TODAY, opened, rows

SETTINGS = '[sources.results]\nkind = "jade"\npath = "results.csv"\ncourse_id = "C"\n'
HALF = "pass_mark = 50\n"


def read(folder, lines, settings=HALF, header="Student ID,Mark,Grade"):
    """Whether each row passed, and the warnings by check."""
    (folder / "stillhere.toml").write_text(SETTINGS + settings)
    numbered = [f"s{number},{line}" for number, line in enumerate(lines)]
    (folder / "results.csv").write_text("\n".join([header, *numbered]))
    with opened(folder) as ctx, staging(ctx, TODAY, folder / "scratch") as staged:
        staged.read("results")
        passed = [passed for (passed,) in rows(ctx, "SELECT passed FROM staged.records")]
        return passed, {f.check_name: f.message for f in ctx.findings if f.status == "warning"}


@pytest.mark.parametrize(
    ("lines", "settings", "words"),
    [
        (["72,D", "61,C"], HALF, 'grade D is a fail .* "D" = "pass"'),
        (["72,D", "75,D", "61,C"], "", r"grade D is a fail .*\(72 to 75\)"),
        (["44,C", "42,C", "61,B"], HALF, 'grade C is a pass .* "C" = "fail"'),
        (["85%,", "0.72,"], HALF, "row 3: .* fraction"),
        (["0.85,", "0.72,"], HALF, "row 2: .* fraction"),
        (["14,", "45424,"], "pass_mark = 10", "row 3: .* a date"),
        (["14,", "2024-05-12 00:00:00,"], "pass_mark = 10", "row 3: .* a date"),
    ],
)
def test_what_would_give_wrong_results_is_refused(tmp_path, lines, settings, words):
    with pytest.raises(DataError, match=f"results.csv.*{words}"):
        read(tmp_path, lines, settings)


def test_a_mapped_letter_and_marks_that_agree_need_no_word(tmp_path):
    lines = ["72,D", "61,C", "0,P", "0.5,F"]
    assert read(tmp_path, lines, HALF + 'grades = { D = "pass" }') == ([True] * 3 + [False], {})


def test_one_students_grade_stands_against_their_mark_with_a_warning(tmp_path):
    passed, warnings = read(tmp_path, ["58,F", "47,R", "49,C-", "51,C-", "53,C-"])
    assert passed == [False, True, True, True, True]
    assert "in 3 of its rows, first at row 2" in warnings["grade_against_mark"]


def test_the_hint_for_an_unknown_grade_is_its_usual_meaning_and_never_a_fail(tmp_path):
    _, warnings = read(tmp_path, [",W", ",HD", ",ABS"])
    assert '{ ABS = "?", HD = "pass", W = "withdrawn" }' in warnings["unknown_grades"]


def test_half_converted_dates_are_refused_column_by_column(tmp_path):
    header = "Student ID,Enrolled on,Withdrawn on"
    assert read(tmp_path, ["2024-02-01,25/03/2024"], header=header)[0] == [None]
    with pytest.raises(DataError, match=r"results\.csv.*swapped day and month"):
        read(tmp_path, ["2024-02-20,25/03/2024", "2024-02-20,45446"], header=header)


def test_a_missing_columns_error_names_the_key_to_set(tmp_path):
    key = r'columns = \{ student_id = "its header" \} under \[sources.results\]'
    with pytest.raises(DataError, match=key):
        read(tmp_path, ["61,C"], header="Matrikel,Mark,Grade")
