from datetime import date

import pytest

from stillhere.tasks.base.errors import StillhereError
from support.project import rows, staged
from support.registrar_only import SOURCES, write


def read(folder, *lines):
    write(folder, "records.csv", "student_id,course_id", "a,ART101-24S1")
    write(folder, "degrees.csv", *lines)
    with staged(folder, SOURCES) as ctx:
        return rows(ctx, "SELECT student_id, date, term, problem FROM staged.awards ORDER BY row")


def test_an_award_has_a_date_a_term_or_both(tmp_path):
    lines = ["a,25/06/2024,24s1", "12.0,,20241.0", "c,,", "d,soon,", "e,,Ask Canary"]
    assert read(tmp_path, "Student number,Conferral date,Graduation term", *lines) == [
        ("a", date(2024, 6, 25), "24S1", None),
        ("12", None, "20241", None),
        ("c", None, None, "it has neither a date nor a term"),
        ("d", None, None, "the date cannot be read"),
        ("e", None, None, "the term is not a term's code"),
    ]


def test_a_file_with_neither_column_names_the_setting(tmp_path):
    with pytest.raises(StillhereError, match=r'date = "its header" } under \[sources.degrees\]'):
        read(tmp_path, "student_id,when", "a,2024-06-25")
