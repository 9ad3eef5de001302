"""explain and export, and what forget and restore owe to them, on the shared project."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest

from stillhere import sql
from stillhere.flows import forget
from stillhere.flows.config import load_settings
from stillhere.tasks.advising.store import OF_STUDENTS
from stillhere.tasks.delivery import report
from stillhere.tasks.operations.maintenance import erasure
from stillhere.tasks.warehouse import contents
from support.command import query, stillhere
from support.nights import TONIGHT, run_backfill, run_night, without_report
from support.personal import files_in, holds
from support.university import MONDAY, add_settings

LISTED = "FROM outreach_list WHERE NOT replayed ORDER BY as_of DESC, position"


def first_listed(folder):
    return query(folder, LISTED).row(0, named=True)


def test_every_table_with_a_students_id_in_any_column_is_on_the_list(undisturbed, tmp_path):
    copy = shutil.copy(undisturbed / "warehouse/stillhere.duckdb", tmp_path)
    with contents.opened(Path(copy), read_only=True) as db:
        ids = db.connection.table("enrolments").pl()["student_id"].unique().to_list()
        listed, tables = (
            erasure.tables_with_students(db, cached=True),
            contents.tables(db, cached=True),
        )
        found = {
            table
            for table in tables
            for text in db.connection.sql(f"SELECT row::VARCHAR FROM {table} AS row").pl()
            if text.str.contains_any(ids).any()
        }
    assert len(found) > 15 and found <= listed.keys()
    # A table may be empty here, so its columns' names are asked too.
    personal = re.compile(r"(student|user|person)_?ids?$|^(student|user|person)$")
    assert {name for name in tables if any(map(personal.search, tables[name]))} == listed.keys()
    with closing(sqlite3.connect(":memory:")) as store:
        store.executescript(sql.read("web/store"))
        named = store.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%student_id%'"
        )
        assert {name for (name,) in named} == set(OF_STUDENTS)


def test_an_export_has_all_of_one_students_rows_and_nobody_elses(after_the_run):
    folder, student = after_the_run, first_listed(after_the_run)["student_id"]
    everyone = query(folder, "SELECT DISTINCT student_id FROM enrolment_history")["student_id"]
    rows = "".join(f"{each},<b>Name {each}\n" for each in everyone)
    (folder / "people.csv").write_text("student_id,name\n" + rows)
    add_settings(folder, '[report]\ndirectory = "people.csv"')
    page, data = map(Path, stillhere(folder, "export", student).out.split())
    tables = {table["name"]: table["rows"] for table in json.loads(data.read_text())["tables"]}
    for table in ("student_scores", "daily_activity", "outreach_list", "student_work"):
        own = query(folder, f"FROM {table} WHERE student_id = ?", student)
        assert len(tables[f"published.{table}"]) == len(own) > 0
    assert {"history.events", "history.records", "protected_attributes"} <= tables.keys()
    assert (
        len({row["lms_user_id"] for row in tables["history.events"] if row["source"] == "moodle"})
        == 1
    )
    assert f"&lt;b&gt;Name {student}" in page.read_text()
    for path in (page, data):
        assert [each for each in everyone if each in path.read_text()] == [student]
    assert "Nothing is held" in stillhere(folder, "export", "nobody", status=2).err


@pytest.mark.thorough
def test_explain_gives_the_issued_score_after_a_backfill_has_changed_it(after_the_run):
    folder, listed = after_the_run, first_listed(after_the_run)
    student = listed["student_id"]
    before = stillhere(folder, "explain", student, "--as-of", MONDAY).out
    assert f"Chance of not passing: {listed['p_fail']:.0%}" in before
    assert "number 1 on the list" in before and listed["why_now"][0] in before
    shares = re.findall(r"(\d+)%  [A-Z]", before.split(listed["course_id"])[1].split("Model")[0])
    assert sum(map(int, shares)) == pytest.approx(100, abs=4)

    config = folder / "stillhere.toml"
    config.write_text(config.read_text().replace("trees = 5", "trees = 7"))
    run_backfill(folder, MONDAY, MONDAY, 1)
    issued, _, later = stillhere(folder, "explain", student, "--as-of", MONDAY).out.partition(
        "Later"
    )
    assert before.startswith(issued) and "by the backfill of" in later
    settings = query(folder, "FROM runs JOIN run_settings USING (settings_hash) ORDER BY run_id")
    assert [json.loads(each)["risk"]["trees"] for each in settings["settings"]] == [5, 5, 5, 7]
    assert (
        f"try --as-of {TONIGHT}"
        in stillhere(folder, "explain", student, "--as-of", "2024-04-27", status=2).err
    )


@pytest.mark.thorough
def test_a_report_written_in_the_middle_of_a_forget_does_not_outlast_it(after_the_run):
    folder, student = after_the_run, first_listed(after_the_run)["student_id"]
    for day in report.kept_dates(settings := load_settings(folder / "stillhere.toml"))[:-1]:
        shutil.rmtree(folder / f"reports/{day}")
    opening = forget.open_run

    def after_a_report(*arguments):
        report.write(settings, MONDAY)
        assert any(holds(path, [student]) for path in files_in(folder / "reports"))
        return opening(*arguments)

    with patch.object(forget, "open_run", after_a_report):
        stillhere(folder, "forget", student, "--yes")
    assert report.kept_dates(settings) == [MONDAY, TONIGHT]
    assert not any(holds(path, [student]) for path in files_in(folder / "reports"))


@pytest.mark.thorough
def test_a_restore_keeps_the_lists_requests_and_scores_issued_since(before_the_run):
    folder = before_the_run
    backup = stillhere(folder, "backup").out.strip()
    # The backup is made to be from before Monday's list.
    with contents.opened(Path(backup)) as db:
        for table in ("outreach_list", "outreach_weeks", "issued_dates", "student_scores"):
            db.delete(f"published.{table}", pl.DataFrame({"as_of": MONDAY}))
    student = first_listed(folder)["student_id"]
    calls = folder / "calls.csv"
    calls.write_text(f"student_id,date,outcome\n{student},{TONIGHT},do not contact\n")
    add_settings(folder, '[sources.calls]\nkind = "contacts"\npath = "calls.csv"')
    run_night(folder, TONIGHT, without_report)
    calls.unlink()
    issued = [LISTED, "FROM outreach_contacts"]
    before = [query(folder, each) for each in issued]
    told = stillhere(folder, "explain", student, "--as-of", MONDAY).out.partition("Messages")[0]
    cut_off = patch(
        "stillhere.tasks.operations.maintenance.carrying.carry_over", side_effect=OSError
    )
    for is_cut_off_first in (False, True):
        if is_cut_off_first:
            with cut_off:
                stillhere(folder, "restore", backup, "--yes", status=1)
        stillhere(folder, "restore", backup, "--yes")
        assert all(
            query(folder, each).equals(rows) for each, rows in zip(issued, before, strict=True)
        )
        assert stillhere(folder, "explain", student, "--as-of", MONDAY).out.startswith(told)
