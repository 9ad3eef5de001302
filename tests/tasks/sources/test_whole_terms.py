import pytest

from stillhere.tasks.base.errors import StillhereError
from support.project import rows, staged
from support.registrar_only import write

SOURCE = '[sources.r]\nkind = "registrar"\npath = "r.csv"\n'
HEADER = "Student ID,Term,Credits attempted,Credits earned,GPA"


def read(folder, lines, more=""):
    write(folder, "r.csv", *lines)
    with staged(folder, SOURCE + more) as ctx:
        columns = "student_id, term, course_credits, credits_earned, gpa, passed"
        return rows(ctx, f"SELECT {columns} FROM staged.records ORDER BY row")


def test_zeros_and_a_running_average_are_no_result_until_the_term_is_marked(tmp_path):
    marked = ["a,20231,15,15,3.5", "b,20231,12,0,0", "c,20231,12,3,1.0"]
    running = ["a,20233,15,0,3.5", "b,20233,12,0,0", "c,20233,3,3,2.0"]
    assert read(tmp_path, [HEADER, *marked, *running]) == [
        ("a", "20231", 15, 15, 3.5, True),
        ("b", "20231", 12, 0, 0, False),
        ("c", "20231", 12, 3, 1, False),
        ("a", "20233", 15, 0, None, None),
        ("b", "20233", 12, 0, None, None),
        ("c", "20233", 3, 3, 2, True),
    ]


def test_without_credits_earned_the_settings_say_that_there_is_no_course(tmp_path):
    lines = ["Student ID,Term,Term GPA", "a,20231,3.5"]
    with pytest.raises(StillhereError, match="course_id"):
        read(tmp_path, lines)
    found = read(tmp_path, lines, 'columns = { course_id = "" }')
    assert found == [("a", "20231", None, None, 3.5, True)]


def test_rows_of_courses_whose_column_is_not_recognised_are_refused(tmp_path):
    lines = [f"{student},20231,3,3,4,{paper}" for student in "ab" for paper in ("X1", "X2")]
    with pytest.raises(StillhereError, match="2 of its 4 rows repeat a student and term"):
        read(tmp_path, [f"{HEADER},Offering", *lines])
