"""What check says of a teacher's two downloads, and the crosswalk that joins them."""

from datetime import date, datetime

import polars as pl
import pytest

from stillhere.flows.check import rehearse
from stillhere.flows.check_output import show
from stillhere.flows.config import load_settings
from stillhere.flows.summary import problem_lines
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.core.matching_files import read_student_crosswalk
from support.logs_report import Entry, write_report
from support.project import ingested, rows

SETTINGS = """
timezone = "UTC"
[courses.ALGO2]
start = 2024-03-04
end = 2024-05-31
[sources.download]
kind = "moodle-logs"
path = "log.csv"
course_id = "ALGO2"
[sources.marks]
kind = "jade"
path = "marks_2024-03-04.csv"
course_id = "ALGO2"
[matching]
"""
CROSSWALK = 'student_crosswalk = "ids.csv"\n'
DURING, AFTER = date(2024, 3, 24), date(2024, 7, 1)
USERS = range(21, 33)


def write(folder, matching="", roll=tuple(f"S{user}" for user in USERS), paired=USERS):
    entries = [Entry(datetime(2024, 3, day, 9), user) for day in (4, 14) for user in USERS]
    write_report(folder / "log.csv", entries)
    pl.DataFrame({"ID number": roll}).write_csv(folder / "marks_2024-03-04.csv")
    pairs = {"Moodle ID": paired, "ID number": [f"s{user}" for user in paired]}
    pl.DataFrame(pairs).write_csv(folder / "ids.csv")
    (folder / "stillhere.toml").write_text(SETTINGS + matching)
    return load_settings(folder / "stillhere.toml")


# In the second roll, one student's number is by chance somebody's id in Moodle.
@pytest.mark.thorough
@pytest.mark.parametrize(("day", "roll"), [(AFTER, range(701, 713)), (DURING, range(32, 44))])
def test_it_says_why_nobody_matches(tmp_path, day, roll):
    fault = rehearse(write(tmp_path, roll=roll), day).fault
    assert "ALGO2" in fault
    assert "Moodle's own user ids" in fault and "student_crosswalk" in fault


def test_the_funnel_comes_before_warnings_and_a_finished_courses_source_stops_warning(
    tmp_path, capsys
):
    settings = write(tmp_path, CROSSWALK)
    show(rehearse(settings, DURING), SETTINGS)
    printed = capsys.readouterr().out
    lines = printed[printed.index("Course  ") :].splitlines()
    assert lines[1].split() == ["ALGO2", "2024-03-04", "2024-05-31", *["12"] * 5]
    assert lines[4] == "Needs attention"
    assert "source download" in lines[5] and "ALGO2" in lines[5]
    assert not any("new rows" in line for line in lines)
    show(rehearse(settings, AFTER), SETTINGS)
    assert "pass every check" in capsys.readouterr().out


@pytest.mark.thorough
@pytest.mark.parametrize("hashing", ["", 'hash_key_env = "KEY"'])
def test_a_student_who_never_came_is_silent_only_if_the_crosswalk_has_them(
    tmp_path, monkeypatch, hashing
):
    monkeypatch.setenv("KEY", "secret")
    write(tmp_path, CROSSWALK + hashing, ["S21", "S22", "S40", "S41"], paired=[21, 22, 40])
    with ingested(tmp_path) as ctx:
        assert rows(
            ctx,
            "SELECT has_account, count(date) FROM enrolments "
            "LEFT JOIN daily_activity USING (student_id) GROUP BY student_id, 1 ORDER BY ALL",
        ) == [(False, 0), (True, 0), (True, 2), (True, 2)]


@pytest.mark.parametrize(
    ("row", "words"), [("21,S2", "another student_id"), ("22,A CANARY", "may be a name")]
)
def test_a_faulty_crosswalk_is_named(tmp_path, row, words):
    settings = write(tmp_path, CROSSWALK)
    (tmp_path / "ids.csv").write_text(f"lms_user_id,student_id\n21,S1\n{row}\n")
    with pytest.raises(DataError, match=f"ids.csv, row 3: .*{words}"):
        read_student_crosswalk(settings)


def test_every_warning_names_its_course():
    found = [Finding("drift", "warning", "Odd.", course_id=f"C{number}") for number in range(5)]
    assert problem_lines(found) == [
        *(f"warning: C{number}: Odd." for number in range(3)),
        "warning: 2 more of the check drift, in C3, C4.",
    ]
