"""Small files that would take gigabytes, each under a cap on memory and time."""

from functools import partial

import pytest

from support.capped import capped
from support.oversized import count_rows, count_statements, write_gzip, write_workbook
from support.project import ingested, rows

pytestmark = pytest.mark.thorough


def test_each_is_refused_by_name_quickly_and_in_little_memory(tmp_path):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    repeated = '<row><c><v>1</v></c><c t="s"><v>2</v></c></row>' * 100_000
    (line := tmp_path / "line.jsonl").write_text('{"id": 1}\n{"id": "' + "x" * 100_000_000 + '"}\n')
    tables = {
        write_gzip(tmp_path / "long.csv.gz", "id,note\n", "1,a\n", 3_000): "times its size",
        write_gzip(tmp_path / "short.csv.gz", "id,note,more\n", "1\n", 10): "number of cells",
        write_gzip(tmp_path / "blank.csv.gz", "id,note\n1,a\n", "\n", 5): "are empty",
        write_workbook(tmp_path / "far.xlsx", far): "stray cell",
        write_workbook(tmp_path / "same.xlsx", repeated, ["x" * 30_000]): "unpacks to over",
    }
    calls = {path: partial(count_rows, path) for path in tables}
    answers = capped(calls | {line: partial(count_statements, line)}, megabytes=500, seconds=10)
    for path, words in (tables | {line: "line 2"}).items():
        assert path.name in answers[path] and words in answers[path]


def test_a_huge_course_code_is_a_bad_row_and_two_thousand_columns_are_read(tmp_path):
    lines = [f"{n},LAB,2024-03-14" for n in range(200)] + [f"1,{'x' * 100_000},2024-03-14"]
    (tmp_path / "e.csv").write_text("\n".join(["student,course,date", *lines]))
    wide = ["student,date", "1,2024-03-14"]
    wide = [line + "".join(f",c{n}" for n in range(1_998)) for line in wide]
    (tmp_path / "w.csv").write_text("\n".join(wide))
    settings = """[sources.e]\nkind = "events"\npath = "e.csv"
    [sources.w]\nkind = "events"\npath = "w.csv"\ncourse_id = "LAB"\nsignal = "attendance"
    [courses.LAB]\nstart = 2024-03-04\nend = 2024-05-31"""
    with ingested(tmp_path, settings) as ctx:
        assert rows(ctx, "SELECT DISTINCT code FROM history.lms_courses") == [("LAB",)]
        assert rows(ctx, "SELECT count(*) FROM history.events") == [(201,)]
        [(row, reason)] = rows(ctx, "SELECT row, reason FROM quarantine WHERE row > 0")
        assert (row, "over 500 characters" in reason) == (202, True)
