from datetime import date

import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from support.oulad import SETTINGS, save, write_oulad
from support.project import counts, ingested, rows

CORE = ["courses", "enrolments", "daily_activity", "assessments", "submissions", "marks"]


@pytest.fixture
def tables(tmp_path):
    return write_oulad(tmp_path / "data", students=20, presentations=["2014J"])


def core(folder, data):
    with ingested(folder, SETTINGS.format(path=data)) as ctx:
        return [rows(ctx, f"FROM {table} ORDER BY ALL") for table in CORE]


@pytest.mark.thorough
def test_changed_files_replace_the_last_and_the_official_quoted_csv_gives_the_same(
    tmp_path, tables
):
    core(tmp_path, "data")
    with ingested(tmp_path) as ctx:
        assert counts(ctx, "rows.") == {}
    tables["studentVle"] = tables["studentVle"].filter(pl.col("date") != 30)
    save(tmp_path / "data", {"studentVle": tables["studentVle"]})
    (tmp_path / "csv").mkdir()
    for name, table in tables.items():
        table.write_csv(tmp_path / "csv" / f"{name}.csv", quote_style="always", null_value="?")
    assert core(tmp_path, "data") == core(tmp_path / "fresh", tmp_path / "csv")


def test_a_missing_file_and_a_missing_column_each_get_a_sentence(tmp_path, tables):
    save(tmp_path / "data", {"studentVle": tables["studentVle"].drop("sum_click")})
    with pytest.raises(DataError, match=r"studentVle\.parquet.*sum_click"):
        core(tmp_path, "data")
    (tmp_path / "data" / "vle.parquet").unlink()
    with pytest.raises(DataError, match=r"has no vle\.csv or vle\.parquet; add"):
        core(tmp_path, "data")


def test_the_real_data_sets_oddities(oulad, shared):
    def raw(table):
        return pl.read_parquet(shared / "data" / "oulad" / f"{table}.parquet")

    students = raw("studentInfo").join(
        raw("studentRegistration"), on=["code_module", "code_presentation", "id_student"]
    )
    left = pl.col("date_unregistration").is_not_null()
    passed = pl.col("final_result").is_in(["Pass", "Distinction"])
    assert (
        rows(
            oulad,
            "SELECT count_if(state = 'withdrawn'), count_if(passed), count(passed) FROM enrolments "
            "WHERE known_until = '9999-12-31'",
        )
        == students.select(left.sum(), passed.sum(), pl.len()).rows()
    )
    assert rows(oulad, "SELECT sum(clicks), count(*) FROM history.events") == [
        (raw("studentVle")["sum_click"].sum(), 5_679_348)
    ]
    assert rows(
        oulad,
        "SELECT start_date, end_date, min(known_from) FROM courses "
        "JOIN enrolments USING (course_id) WHERE course_id = 'BBB-2013J' AND passed GROUP BY ALL",
    ) == [(date(2013, 10, 1), date(2014, 6, 25), date(2014, 6, 25))]
    assert rows(oulad, "FROM protected_attributes WHERE value = '10-20'") == []


def test_a_tutors_mark_takes_two_weeks_and_a_computers_none(small):
    assert rows(
        small,
        "SELECT DISTINCT kind, marks.known_from - greatest(due_on, submitted_on) FROM marks "
        "JOIN submissions USING (course_id, assessment_id, student_id) "
        "JOIN assessments USING (course_id, assessment_id) ORDER BY kind",
    ) == [("assignment", 14), ("quiz", 0)]
