import shutil

import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from support import blank
from support.moodle import COURSE, EXPORT, TEACHER, Site, at, stored
from support.oulad import SETTINGS
from support.project import TODAY, ingested, opened, rows
from support.scripted import REGISTRAR, TERM, day, night, record
from support.tiers import thorough

STUDENTS = range(11, 51)
MID_TERM = day(21)


def accept(folder, check, as_of):
    with opened(folder) as ctx:
        row = {"check_name": check, "as_of": as_of, "run_id": "x"}
        ctx.db.insert("acceptances", pl.DataFrame(row))


def extract(folder, number, students, courses=1, **more):
    records = [
        record(student, number, f"C{course}-24S1", **more)
        for course in range(courses)
        for student in range(students)
    ]
    with night(folder, REGISTRAR + TERM, records={"records": records}) as ctx:
        return rows(ctx, "SELECT count(*) FROM enrolments WHERE state = 'vanished'")[0][0]


@pytest.mark.parametrize(
    ("number", "too_few", "enough", "courses"),
    # The last is as when a file that is sorted by student loses its end.
    [(30, 40, 41, 1), *thorough((6, 5, 38, 1), (30, 46, 48, 10))],
)
def test_an_extract_that_lacks_too_many_students_changes_nothing(
    tmp_path, number, too_few, enough, courses
):
    extract(tmp_path, 0, 50, courses)
    with pytest.raises(DataError, match=rf"students_vanished.*lacks {50 - too_few} of the 50"):
        extract(tmp_path, number, too_few, courses)
    with blank.on_disk(tmp_path / "warehouse" / "stillhere.duckdb") as db:
        assert set(db.connection.table("enrolments").pl()["state"]) == {"enrolled"}
    assert extract(tmp_path, number, enough, courses) == (50 - enough) * courses


@pytest.mark.thorough
def test_students_who_have_their_results_may_be_dropped(tmp_path):
    extract(tmp_path, 115, 50, passed=True)
    assert extract(tmp_path, 140, 5, passed=True) == 0


@pytest.mark.thorough
def test_an_extract_with_only_its_header_lacks_everyone(tmp_path):
    settings = f'[sources.records]\nkind = "jade"\npath = "*.csv"\n{TERM}'
    lines = "".join(f"{student},MATH101-24S1\n" for student in STUDENTS)
    (tmp_path / "2024-03-10.csv").write_text(f"student_id,course_id\n{lines}")
    with ingested(tmp_path, settings):
        (tmp_path / "2024-03-17.csv").write_text("student_id,course_id\n")
    with pytest.raises(DataError, match="lacks 40 of the 40"), ingested(tmp_path):
        pass


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loaded")
    return folder, read(folder, busy_site())


@pytest.fixture
def folder(loaded, tmp_path):
    return shutil.copytree(loaded[0], tmp_path / "project")


def busy_site():
    site = Site(STUDENTS)
    site.add("assign", course=COURSE, duedate=at("03-08"), grade=10, timemodified=at("02-01"))
    for student in STUDENTS:
        site.log(student, "03-10 10:00")
        cells = {"userid": student, "status": "submitted", "timemodified": at("03-07")}
        site.add("assign_submission", assignment=1, **cells)
    return site


def read(folder, site, today=MID_TERM):
    site.write(folder / "export")
    with ingested(folder, EXPORT, today) as ctx:
        return stored(ctx)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("table", "left", "named"),
    [
        ("user_enrolments", 37, "user_enrolments"),
        ("role_assignments", 20, "role_assignments"),
        ("user", 30, "user"),
        ("assign_submission", 0, "assign_submission"),
        ("enrol", 0, "user_enrolments"),
    ],
)
def test_a_moodle_table_that_is_cut_off_changes_nothing(loaded, folder, table, left, named):
    site = busy_site()
    del site.tables[table][left:]
    with pytest.raises(DataError, match=f"rows_vanished failed.* mdl_{named} .*accept rows_van"):
        read(folder, site)
    with opened(folder) as ctx:
        assert stored(ctx) == loaded[1]


@pytest.mark.thorough
def test_a_table_that_is_left_out_passes_once_accepted_and_stays_so(folder):
    site = busy_site()
    del site.tables["assign_submission"]
    (folder / "export/mdl_assign_submission.csv").unlink()
    with pytest.raises(DataError, match="lacks 40 of the 40 rows in MATH101-24S1"):
        read(folder, site)
    accept(folder, "rows_vanished", MID_TERM)
    read(folder, site)
    with ingested(folder, EXPORT + TERM, day(40)) as ctx:
        assert [f for f in ctx.findings if f.check_name == "rows_vanished"] == []


@pytest.mark.thorough
def test_rows_that_the_log_accounts_for_are_not_lost(folder):
    site = busy_site()
    for student in STUDENTS[:25]:
        site.unenrol(student, "03-11 09:00")
    site.tables["assign_submission"].clear()
    site.log(TEACHER, "03-11 10:00", r"\core\event\course_module_deleted")
    read(folder, site)

    del site.tables["user_enrolments"][-5:]
    with pytest.raises(DataError, match="lacks 5 of the 16 rows"):
        read(folder, site)


@pytest.mark.thorough
@pytest.mark.parametrize(("when", "event"), [("03-11", "course_reset_ended"), ("07-01", "viewed")])
def test_a_course_that_is_reset_or_has_ended_may_lose_its_rows(folder, when, event):
    site = busy_site()
    for table in ("user_enrolments", "role_assignments", "assign_submission"):
        del site.tables[table][1:]
    site.log(TEACHER, f"{when} 10:00", rf"\core\event\{event}")
    assert read(folder, site, TODAY if when == "07-01" else MID_TERM)["history.submissions"]


@pytest.mark.thorough
def test_a_course_that_had_ended_and_is_extended_is_guarded_again_with_no_false_alarm(tmp_path):
    site = busy_site()
    site.find("course", id=COURSE)["enddate"] = at("03-09")
    read(tmp_path, site)
    site.find("course", id=COURSE)["enddate"] = at("06-23")
    site.log(TEACHER, "03-10 11:00", courseid=0)
    read(tmp_path, site)
    del site.tables["assign_submission"][-1]
    read(tmp_path, site)
    del site.tables["assign_submission"][20:]
    with pytest.raises(DataError, match="lacks 19 of the 39 rows"):
        read(tmp_path, site)


@pytest.mark.thorough
def test_bad_rows_that_were_accepted_do_not_stop_later_exports(folder):
    site = busy_site()
    for row in site.tables["assign_submission"][:10]:
        row["timemodified"] = "unknown"
    with pytest.raises(DataError, match="bad_rows"):
        read(folder, site)
    accept(folder, "bad_rows", MID_TERM)
    read(folder, site)
    site.tables["assign_submission"][-1]["timemodified"] += 1
    read(folder, site, day(22))
    for row in site.tables["assign_submission"][10:20]:
        row["timemodified"] = "unknown"
    with pytest.raises(DataError, match="bad_rows"):
        read(folder, site, day(23))


@pytest.mark.thorough
def test_an_archive_that_is_cut_off_does_not_replace_the_history(small_data, tmp_path):
    data = shutil.copytree(small_data, tmp_path / "data")
    clicks = data / "studentVle.parquet"
    with ingested(tmp_path, SETTINGS.format(path=data)):
        pl.read_parquet(clicks).head(1000).write_parquet(clicks)
    with pytest.raises(DataError, match=r"rows_vanished.*events"), ingested(tmp_path):
        pass
