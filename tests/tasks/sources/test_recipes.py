"""The settings that `stillhere init` writes for other platforms."""

import sqlite3
import zipfile
from contextlib import closing
from datetime import date
from importlib.resources import files

import pytest

from support.command import query
from support.nights import run_night, without_report
from support.project import ingested, rows

TERM = "[terms.24S1]\nstart = 2024-02-19\nend = 2024-06-01\n"
DAYS = "SELECT course_id, student_id, day(date), clicks FROM daily_activity ORDER BY ALL"
BRIGHTSPACE = {
    "Users/2024-03-01": "UserId,OrgDefinedId,FirstName\n1,typo,Jo\n2,S2,Al\n3,,Staff",
    "Users/2024-03-02": "UserId,OrgDefinedId,FirstName\n1,S1,Jo",
    "OrganizationalUnits": "OrgUnitId,Type,Code\n7,Course Offering,LAB-24S1\n8,Department,SCI",
    "CourseAccess": "OrgUnitId,UserId,DayAccessed\n7,1,2024-03-04T00:00:00.0000000Z\n"
    "8,1,2024-03-05",
    "Course Access Log": "OrgUnitId,UserId,Timestamp,Source\n"
    "7,2,2024-03-05T03:00:00.0000000Z,Pulse",
    "GradeObjects": "GradeObjectId,GradeObjectTypeId\n10,1\n11,7",
    "GradeResults": "GradeObjectId,OrgUnitId,UserId,PointsNumerator,PointsDenominator,IsReleased,"
    "LastModified\n"
    "10,7,1,8,10,True,2024-03-12T18:00:00Z\n10,7,2,3,10,False,2024-03-12T18:00:00Z\n"
    "11,7,1,80,100,True,2024-03-12T18:00:00Z",
    "AssignmentSummary": "DropboxId,OrgUnitId,DueDate,GradeItemId\n5,7,2024-03-09T05:59:00Z,10",
    "AssignmentSubmissions": "DropboxId,SubmitterId,SubmitterType,LastSubmissionDate\n"
    "5,1,User,2024-03-08T18:00:00Z\n5,2,Group,2024-03-08T18:00:00Z",
}


def recipe(platform):
    sources = files("stillhere.tasks.settings") / "templates" / f"{platform.lower()}.toml"
    return 'timezone = "America/Chicago"\n' + sources.read_text()


def test_brightspace(tmp_path):
    for name, text in BRIGHTSPACE.items():
        path = tmp_path / "exports" / "brightspace" / f"{name}.zip"
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"{path.stem}.csv", text.encode("utf-8-sig"))
    with ingested(tmp_path, recipe("Brightspace") + TERM) as ctx:
        assert rows(ctx, DAYS) == [("LAB-24S1", "S1", 4, 1), ("LAB-24S1", "S2", 4, 1)]
        assert rows(ctx, "SELECT student_id, day(known_from), score FROM marks") == [
            ("S1", 12, 0.8)
        ]
        assert rows(ctx, "SELECT student_id, day(submitted_on) FROM submissions") == [("S1", 8)]
        assert rows(ctx, "SELECT day(due_on), required FROM assessments") == [(8, True)]


@pytest.mark.thorough
def test_blackboard(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "bb.db")) as db:
        db.executescript(
            """
            CREATE TABLE users AS SELECT 1 AS pk1, 'S1' AS student_id, 'jo' AS user_id;
            CREATE TABLE course_main AS SELECT 7 AS pk1, 'LAB-24S1' AS course_id;
            CREATE TABLE activity_accumulator
                (timestamp, event_type, user_pk1, course_pk1, content_pk1);
            INSERT INTO activity_accumulator VALUES
                ('2024-03-04 23:30:00', 'COURSE_ACCESS', 1, 7, NULL),
                ('2024-03-04 23:31:00', 'CONTENT_ACCESS', 1, 7, 55),
                ('2024-03-05 09:00:00', 'LOGIN_ATTEMPT', 1, NULL, NULL);
            """
        )
    monkeypatch.setenv("BLACKBOARD_URL", "sqlite:///bb.db")
    with ingested(tmp_path, recipe("Blackboard") + TERM) as ctx:
        assert rows(ctx, DAYS) == [("LAB-24S1", "S1", 4, 2)]
        assert rows(ctx, "SELECT home_clicks, content_clicks FROM daily_activity") == [(1, 1)]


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
