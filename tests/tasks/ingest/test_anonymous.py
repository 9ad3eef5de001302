"""Nothing that is stored says who answered a survey that may have been anonymous."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from stillhere.tasks.warehouse import migrations
from support import blank
from support.logs_report import FRENCH, Entry, write_report
from support.moodle import EXPORT, LOG, Site
from support.project import counts, ingested, rows

NOON = datetime(2024, 3, 20, 12, 0, 30)
DOWNLOADS = """[sources.download]\nkind = "moodle-logs"\npath = "logs/*"\ncourse_id = "ALGO2"
[sources.renamed]\nkind = "moodle-logs"\npath = "renamed.csv"\ncourse_id = "ALGO2"
columns = { student_id = "Who" }
[courses.ALGO2]\nstart = 2024-02-19\nend = 2024-06-20\n"""
COMPLETED = (
    "updated the completion state for the course module with id '8' for the user with id '13'."
)


def test_no_source_keeps_a_view_an_answer_or_its_completion(tmp_path):
    deeds = [
        "viewed the 'feedback' activity with course module id '8'.",
        "submitted response for 'feedback' activity with course module id '8'.",
        "created feedback for the user with id '13' for the feedback activity.",
        "submitted a response for the questionnaire\n   with course module id '9'.",
        COMPLETED,
    ]
    entries = [
        Entry(NOON),
        Entry(NOON, 12, "viewed the 'page' activity with course module id '7'."),
        Entry(NOON + timedelta(hours=1), 12, COMPLETED),
        *(Entry(NOON, 13, deed, "Réponse") for deed in deeds),
    ]
    write_report(tmp_path / "logs/a.csv", entries, header=FRENCH)
    (tmp_path / "renamed.csv").write_text(
        "Time,Who,Component,Event name\n2024-03-20 12:00,p1,System,Course viewed\n"
        "2024-03-20 12:00,p2,Feedback,Aktivität angezeigt\n"
        "2024-03-20 12:00,p2,?,Antwort abgegeben\n"
    )
    site = Site()
    site.tables[LOG].clear()
    site.log(12, "03-20 12:00")
    for event in [
        "mod_feedback\\event\\response_submitted",
        "core\\event\\course_module_completion_updated",
    ]:
        site.log(11, "03-20 12:00", "\\" + event, contextlevel=70, contextinstanceid=8)
    for row in site.tables[LOG]:
        del row["anonymous"]
    site.write(tmp_path / "export")

    with ingested(tmp_path, EXPORT + DOWNLOADS) as ctx:
        assert rows(
            ctx, "SELECT source, lms_user_id, object_id FROM history.events ORDER BY ALL"
        ) == [
            *(("download", "12", each) for each in (7, None, None)),
            ("lms", "12", None),
            ("renamed", "p1", None),
        ]
        assert counts(ctx)["rows.events.excluded.anonymous_answer"] == 5 + 2 + 2


def downloaded(source, user, minute, name, ids="", kind="other", object_id=None):
    """A row as release 0.2.0 stored it from a download that was made in Paris."""
    clock = NOON + timedelta(minutes=minute)
    identity = f"ALGO2|{user}|{int(clock.replace(tzinfo=UTC).timestamp())}|false{ids}|1"
    event_id = int(hashlib.md5(identity.encode()).hexdigest()[:15], 16)
    time = int(clock.replace(tzinfo=ZoneInfo("Europe/Paris")).timestamp())
    return source, event_id, "ALGO2", user, time, name, kind, object_id, 1, False


def test_the_upgrade_removes_the_answers_that_were_stored_and_no_other_click():
    viewed = "course_module_viewed"
    gone = [
        downloaded("download", "12", 0, viewed, "id '8'", "content", 8),
        downloaded("download", "12", 1, "other", "id '8'"),
        downloaded("download", "13", 2, viewed, "id '8'", "content", 8),
        downloaded("download", "14", 3, "other", "id '9'"),
        downloaded("pseudonyms", "p1", 1, "other"),
        downloaded("flagless", "12", 0, viewed, kind="content", object_id=8),
        downloaded("flagless", "12", 1, "response_submitted", kind="content", object_id=8),
    ]
    kept = [
        downloaded("download", "12", -1, viewed, "id '7'", "content", 7),
        downloaded("download", "12", 4, "other"),
        downloaded("download", "12", 5, "other", "id '5'"),
        downloaded("pseudonyms", "p1", 0, "course_viewed", kind="home"),
        downloaded("only times", "p1", 0, "other"),
        downloaded("flagged", "12", 1, "response_submitted", kind="content", object_id=8),
        downloaded("database", "12", 1, "response_submitted", kind="content", object_id=8),
    ]
    completion = downloaded("database", "13", 1, "course_module_completion_updated", object_id=9)
    states = {
        "download": {
            "timezone": None,
            "columns.student_id": False,
            "moodle_courses": {"ALGO2": ["5"]},
        },
        "pseudonyms": {"columns.student_id": True},
        "only times": {"columns.student_id": True},
        "flagless": {"log_files": {}},
        "flagged": {"log_files": {}},
        "database": {"logstore_standard_log": [1, 1]},
    }
    columns = (
        "source event_id lms_course_id lms_user_id occurred_at event_name kind object_id "
        "clicks staff_only"
    )
    [step] = migrations.FOLDER.glob("*_anonymous_answers.sql")
    with blank.in_memory() as db:
        db.insert(
            "history.events",
            pl.DataFrame([*gone, *kept, completion], columns.split(), orient="row"),
        )
        run = db.connection.execute
        run("""INSERT INTO state VALUES ('read_with', '{"timezone": "Europe/Paris"}')""")
        for name, state in states.items():
            run("INSERT INTO state VALUES (?, ?)", [f"source:{name}", json.dumps({"state": state})])
        for name in list(states)[:3]:
            run("INSERT INTO history.downloads VALUES (?, 0, 0)", [name])
        run(
            "INSERT INTO published.data_quality (run_id, check_name, status, source, message) "
            "VALUES ('', 'rows.events.excluded.anonymous_answer', 'info', 'flagged', '')"
        )
        run(step.read_text())
        left = run(f"SELECT {columns.replace(' ', ', ')} FROM history.events").fetchall()
    assert left == [*kept, (*completion[:7], None, 1, False)]
