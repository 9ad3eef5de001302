"""The settings that `stillhere init` writes for other platforms."""

import sqlite3
from contextlib import closing
from datetime import date
from importlib.resources import files

import pytest

from support.command import query
from support.nights import run_night, without_report
from support.project import ingested, rows

TERM = "[terms.24S1]\nstart = 2024-02-19\nend = 2024-06-01\n"
DAYS = "SELECT course_id, student_id, day(date), clicks FROM daily_activity ORDER BY ALL"


def recipe(platform):
    sources = files("stillhere.tasks.settings") / "templates" / f"{platform.lower()}.toml"
    return 'timezone = "America/Chicago"\n' + sources.read_text()


@pytest.mark.thorough
def test_blackboard_follows_merged_courses(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "bb.db")) as db:
        db.executescript(
            """
            CREATE TABLE users AS SELECT 1 AS pk1, 'S1' AS student_id, 'jo' AS user_id;
            CREATE TABLE course_main AS SELECT 7 AS pk1, 'LAB-24S1' AS course_id;
            INSERT INTO users VALUES (2, 'S2', 'al');
            INSERT INTO course_main VALUES (8, 'MERGED-24S1');
            CREATE TABLE course_users (crsmain_pk1, users_pk1, child_crsmain_pk1);
            INSERT INTO course_users VALUES (7, 1, NULL), (7, 2, 8), (8, 2, NULL);
            CREATE TABLE activity_accumulator
                (timestamp, event_type, user_pk1, course_pk1, content_pk1);
            INSERT INTO activity_accumulator VALUES
                ('2024-03-04 23:30:00', 'COURSE_ACCESS', 1, 7, NULL),
                ('2024-03-04 23:31:00', 'CONTENT_ACCESS', 1, 7, 55),
                ('2024-03-05 08:00:00', 'COURSE_ACCESS', 2, 7, NULL),
                ('2024-03-05 09:00:00', 'LOGIN_ATTEMPT', 1, NULL, NULL);
            """
        )
    monkeypatch.setenv("BLACKBOARD_URL", "sqlite:///bb.db")
    with ingested(tmp_path, recipe("Blackboard") + TERM) as ctx:
        assert rows(ctx, DAYS) == [("LAB-24S1", "S1", 4, 2), ("MERGED-24S1", "S2", 5, 1)]
        kinds = "SELECT home_clicks, content_clicks FROM daily_activity ORDER BY student_id"
        assert rows(ctx, kinds) == [(1, 1), (1, 0)]


@pytest.mark.world
def test_the_sakai_sample_runs_from_settings_alone(tmp_path, shared):
    text = recipe("Sakai").replace("exports/sakai", str(shared / "data" / "sakai-sample"))
    calendar = "[courses.MNG_333N_222_08F]\nstart = 2010-08-30\nend = 2010-12-17\n"
    (tmp_path / "stillhere.toml").write_text(text + calendar)
    run_night(tmp_path, date(2010, 10, 17), without_report)
    scores = query(tmp_path, "FROM student_scores WHERE status = 'scored' AND clicks > 0")
    assert scores.height == scores["p_fail"].count() == 29
    with ingested(tmp_path) as ctx:
        # Its marks have no dates, so none counts for a day of the course.
        marks = "count(*), count(DISTINCT assessment_id), min(known_from) > '2011-01-01' FROM marks"
        assert rows(ctx, f"SELECT {marks}") == [(575, 22, True)]
        failed = "SELECT count(DISTINCT student_id) FROM enrolments WHERE NOT passed"
        assert rows(ctx, failed) == [(2,)]
