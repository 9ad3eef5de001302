import polars as pl
import pytest

from support.command import query, stillhere
from support.moodle import EXPORT, Site
from support.nights import run_night, without_report
from support.scripted import day

STUDENTS = range(11, 23)


@pytest.mark.scenario
def test_a_cut_export_that_was_accepted_is_retracted_and_its_dates_are_redone(tmp_path):
    (tmp_path / "stillhere.toml").write_text(EXPORT)
    site = Site(STUDENTS)

    def export(number):
        for student in STUDENTS:
            site.log(student, f"{day(number):%m-%d} 10:00")
        site.write(tmp_path / "export")

    def scored():
        counts = "SELECT count(*) FROM student_scores GROUP BY as_of ORDER BY as_of"
        return query(tmp_path, counts).to_series().to_list()

    export(0)
    run_night(tmp_path, day(0), without_report)
    export(1)
    path = tmp_path / "export/mdl_user_enrolments.csv"
    pl.read_csv(path).head(5).write_csv(path)
    stillhere(tmp_path, "accept", "rows_vanished", "--as-of", day(1))
    run_night(tmp_path, day(1), without_report)
    assert scored() == [12, 4]

    export(2)
    assert "history.lms_enrolments" in stillhere(tmp_path, "retract", "lms", day(1), "--yes").out
    record = run_night(tmp_path, day(2), without_report)
    assert scored() == [12, 12, 12]
    assert "late_data" not in [problem.check_name for problem in record.problems]
    assert len(list((tmp_path / "backups").glob("*.duckdb"))) == 1
