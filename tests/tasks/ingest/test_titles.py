"""Titles are kept only when asked for, and only for what a whole class shares."""

import json
from datetime import date

import polars as pl
import pytest

from stillhere.tasks.ingest import titles
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.warehouse import contents
from stillhere.tasks.warehouse.database import quote
from support import canvas, moodle
from support.canvas import assignment, at, enrolment, request, submission
from support.command import query
from support.nights import run_night
from support.personal import files_in, holds
from support.project import TODAY, opened

ON = "[report]\ntitles = true\n"
COURSE = '=1+1 <script>alert("Optics")</script>'


def read(folder, settings):
    (folder / "stillhere.toml").write_text(settings)
    with opened(folder) as ctx, staging(ctx, TODAY, folder / "scratch") as staged:
        staged.read("lms")
        frames = staged.intakes["lms"].titles
    return {key: title for each in frames for key, title in each["assessment_id", "title"].rows()}


def test_a_title_is_one_short_line_with_no_address():
    typed = [" Lab\n\t“one” ", "x" * 500, "Resit for a.b@example.org", "", None]
    rows = pl.DataFrame({"lms_course_id": "1", "assessment_id": list("abcde"), "title": typed})
    assert titles.of(rows)["assessment_id", "title"].rows() == [
        ("a", 'Lab "one"'),
        ("b", "x" * 119 + "…"),
        ("c", None),
    ]


def test_moodle_gives_the_titles_of_work_that_is_open_to_the_class(tmp_path):
    site = moodle.Site()
    site.find("course", id=moodle.COURSE)["fullname"] = "Optics"
    site.add("modules", name="assign")
    site.add("course_sections", course=moodle.COURSE, availability=None)
    for_a_group = json.dumps({"op": "&", "c": [{"type": "group", "id": 1}]})
    for name, visible, tree in [("Essay", 1, None), ("Resit", 1, for_a_group), ("Draft", 0, None)]:
        piece = site.add("assign", course=moodle.COURSE, duedate=0, name=name)["id"]
        place = {"section": 1, "groupingid": 0, "deletioninprogress": 0, "availability": tree}
        site.add(
            "course_modules",
            course=moodle.COURSE,
            module=1,
            instance=piece,
            visible=visible,
            **place,
        )
    for name, takers in [("Oral", (11, 12)), ("Bonus", (11,))]:
        item = site.add(
            "grade_items", courseid=moodle.COURSE, itemtype="manual", grademax=9, itemname=name
        )
        for user in takers:
            site.add(
                "grade_grades",
                itemid=item["id"],
                userid=user,
                finalgrade=5,
                timemodified=moodle.at("02-09"),
            )
    site.write(tmp_path / "export")
    assert read(tmp_path, moodle.EXPORT) == {}
    assert read(tmp_path, moodle.EXPORT + ON) == {
        None: "Optics",
        "assign:1": "Essay",
        "assign:2": None,
        "item:1": "Oral",
    }


def test_canvas_gives_no_title_for_work_that_most_of_the_class_is_not_set(tmp_path):
    gone = {"workflow_state": "deleted"}
    site = {
        "web_logs": [request(1)],
        "courses": [{"id": 10, "name": "Optics"}],
        "enrollments": [enrolment(user, user) for user in (1, 2, 3)],
        "assignments": [assignment(1, title="Essay"), assignment(2, title="Resit")],
        "submissions": [
            submission(piece, user, **(gone if user <= piece else {}))
            for piece in (1, 2)
            for user in (1, 2, 3)
        ],
    }
    canvas.write(tmp_path, site)
    settings = canvas.FILES.replace("sources.canvas", "sources.lms") + ON
    assert read(tmp_path, settings) == {None: "Optics", "assign:1": "Essay", "assign:2": None}


@pytest.mark.thorough
def test_titles_are_shown_as_text_from_their_day_and_turning_them_off_removes_them(tmp_path):
    users, done = range(1, 9), {"submitted_at": at(8)}
    visits = [(user, day) for user in users for day in range(1, 12 if user == 1 else 21)]
    dates = {"start_at": at(28, 2), "conclude_at": at(31, 5)}
    site = {
        "web_logs": [
            request(n, user, timestamp=at(day)) for n, (user, day) in enumerate(visits, 1)
        ],
        "courses": [{"id": 10, "sis_source_id": "LAB", "name": COURSE} | dates],
        "enrollments": [enrolment(user, user) for user in users],
        "assignments": [
            assignment(1, title="Optics essay"),
            assignment(2, title="Resit for CANARY", only_visible_to_overrides=True),
            assignment(3, title="Draft for CANARY", workflow_state="unpublished"),
        ],
        "submissions": [submission(1, user, **(done if user > 1 else {})) for user in users],
    }
    canvas.write(tmp_path, site)
    settings = tmp_path / "stillhere.toml"
    settings.write_text(canvas.FILES + ON)
    run_night(tmp_path, date(2024, 3, 19))
    renamed = {"assignments": [assignment(1, title="Optics report")]}
    canvas.write(tmp_path, renamed, job="job_2", ts=at(21))
    run_night(tmp_path, date(2024, 3, 20))

    def sentences():
        said = "SELECT as_of, unnest(reasons) AS text FROM student_scores UNION ALL "
        said += "SELECT as_of, unnest(why_now) FROM outreach_list"
        found = query(tmp_path, f"FROM ({said}) WHERE text LIKE 'Missed%' ORDER BY ALL")
        return [text.partition(";")[0] for text in found["text"]]

    def holding(*words):
        written = set(files_in(tmp_path)) - set(files_in(tmp_path / "cd2"))
        return {str(path.relative_to(tmp_path)) for path in written if holds(path, words)}

    missed = "Missed 1 of 1 piece of work"
    assert sentences() == [f"{missed} (“Optics {word}”)" for word in ("essay", "essay", "report")]
    assert query(tmp_path, "SELECT title FROM courses").item() == COURSE
    named = query(tmp_path, "SELECT title FROM deadlines WHERE title IS NOT NULL ORDER BY as_of")
    assert named["title"].to_list() == ["Optics essay", "Optics report"]
    report = tmp_path / "reports/2024-03-20"
    assert "Optics report" in (report / "students/1.js").read_text()
    assert "LAB: =1+1 &lt;script&gt;" in (report / "courses/LAB/index.html").read_text()
    assert not any("<script>alert" in page.read_text() for page in report.rglob("*.html"))
    assert pl.read_csv(report / "outreach.csv")["course_title"].item() == f"'{COURSE}"
    assert pl.read_excel(next(report.glob("outreach-all-*.xlsx")))["Course title"].item() == COURSE
    assert not holding("CANARY")

    settings.write_text(canvas.FILES)
    run_night(tmp_path, date(2024, 3, 20))
    assert sentences() == [missed] * 3
    # The warehouse's free blocks are overwritten only as it grows.
    assert holding("Optics") <= {"warehouse/stillhere.duckdb"}
    with opened(tmp_path) as ctx:
        for table in contents.tables(ctx.db, cached=True):
            assert "Optics" not in str(ctx.db.connection.table(quote(table)).fetchall()), table
