import re
from datetime import date, timedelta

import polars as pl
import pytest

from support.command import query, stillhere
from support.moodle import EXPORT, Site
from support.nights import run_night, without_report
from support.project import TODAY, ingested, rows
from support.scripted import day

STUDENTS = range(11, 23)


@pytest.mark.thorough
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


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("remedy", "days"), [("retract", ["04-05"]), ("accept", ["03-04", "03-05", "04-06"])]
)
def test_each_way_out_of_a_changed_setting_works_as_its_message_says(tmp_path, remedy, days):
    def export(text, order):
        (tmp_path / "a.csv").write_text(f"student,course,time\n1,LAB,{text}\n")
        return (
            "[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n"
            '[sources.roll]\nkind = "jade"\npath = "roll.csv"\n'
            f'[sources.log]\nkind = "events"\npath = "a.csv"\ndate_order = "{order}-first"\n'
        )

    for number in (4, 5):
        (tmp_path / "roll.csv").write_text(f"student_id,course_id\n1,LAB\n{number},LAB\n")
        settings = export(f"{number}/3/2024", "day")
        with ingested(tmp_path, settings, date(2024, 3, number + 1)) as ctx:
            records = rows(ctx, "FROM history.records ORDER BY ALL")
    settings = export("4/5/2024" if remedy == "retract" else "4/6/2024", "month")
    (tmp_path / "stillhere.toml").write_text(settings)
    message = " ".join(stillhere(tmp_path, "check", "--as-of", TODAY, status=2).err.split())
    [command] = re.findall(f"`stillhere ({remedy} .*?)`", message)
    stillhere(tmp_path, *command.split(), *["--yes"] * (remedy == "retract"))
    # The night after needs no second acceptance.
    for today in (TODAY, TODAY + timedelta(1)):
        with ingested(tmp_path, today=today) as ctx:
            found = rows(ctx, "SELECT strftime(date, '%m-%d') FROM daily_activity ORDER BY 1")
            assert [text for (text,) in found] == days
            assert rows(ctx, "FROM history.records ORDER BY ALL") == records
