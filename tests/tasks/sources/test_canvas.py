"""A small Canvas site, made by hand, in each form that its client writes."""

import gzip
import shutil
from datetime import date

import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.core import funnel
from stillhere.tasks.ingest.staging import TABLES
from stillhere.tasks.sources.tabular import RAGGED
from support.canvas import DATABASE, FILES, assignment, at, enrolment, request, submission, write
from support.project import counts, ingested, rows, staged

SITE = {
    "web_logs": [
        request(1),
        request(1),
        request(2, quiz_id=5, web_application_controller="quizzes/quizzes"),
        request(3, real_user_id=9),
        request(4, web_application_action="ping"),
        request(5, course_id=None),
        request(6, user=9),
        request(7, user=4),
    ],
    "enrollment_terms": [{"id": 1, "start_at": at(18, 2), "end_at": at(31, 5)}],
    "courses": [
        {
            "id": 10,
            "sis_source_id": "LAB-24S1",
            "enrollment_term_id": 1,
            "workflow_state": "available",
        },
        {
            "id": 11,
            "sis_source_id": "ART-24S1",
            "enrollment_term_id": 1,
            "workflow_state": "claimed",
        },
    ],
    "course_sections": [
        {"id": 1, "course_id": 10},
        {"id": 2, "course_id": 10, "nonxlist_course_id": 11},
    ],
    "pseudonyms": [
        {"id": 1, "user_id": 1, "sis_user_id": "old", "workflow_state": "deleted"},
        {"id": 2, "user_id": 1, "workflow_state": "active"},
        *(
            {"id": 10 + n, "user_id": n, "sis_user_id": f"S{n}", "workflow_state": "active"}
            for n in (1, 2, 4)
        ),
    ],
    "enrollments": [
        enrolment(1, 1),
        enrolment(2, 1, "deleted", course_section_id=2),
        enrolment(3, 2),
        enrolment(4, 3, "deleted"),
        enrolment(5, 4, course_section_id=2),
        enrolment(6, 5, "invited"),
        enrolment(7, 9, type="TeacherEnrollment"),
    ],
    "assignments": [
        assignment(1),
        assignment(2, only_visible_to_overrides=True),
        assignment(3, submission_types='["on_paper"]'),
        assignment(4, workflow_state="unpublished"),
    ],
    "submissions": [
        submission(1, 1, submitted_at=at(8), score=15.0, graded_at=at(11), posted_at=at(14)),
        submission(1, 2, excused=True, graded_at=at(6)),
        submission(1, 3, submitted_at=at(8), score=2.0, graded_at=at(11)),
        submission(1, 4, cached_due_date=at(16)),
        submission(2, 1),
        submission(3, 1),
    ],
}
FACTS = {
    "SELECT course_id, start_date::VARCHAR, end_date::VARCHAR FROM courses": [
        ("LAB-24S1", "2024-02-19", "2024-05-31")
    ],
    "SELECT student_id, day(date), clicks, home_clicks, quiz_clicks FROM daily_activity": [
        ("1", 5, 2, 1, 1),
        ("4", 5, 1, 1, 0),
    ],
    "SELECT student_id, day(max(withdrawn_on)) FROM enrolments GROUP BY ALL": [
        ("1", None),
        ("2", None),
        ("3", 20),
        ("4", None),
    ],
    "SELECT assessment_id, student_id, day(due_on), required FROM assessments": [
        ("assign:1", "2", 10, False),
        ("assign:1", "4", 17, True),
        ("assign:1", None, 10, True),
        ("assign:2", "1", 10, True),
        ("assign:2", None, 10, False),
        ("assign:3", None, 10, False),
    ],
    "SELECT student_id, day(submitted_on) FROM submissions": [("1", 9), ("3", 9)],
    "SELECT student_id, day(known_from), score FROM marks": [("1", 15, 0.75)],
}


def facts(ctx):
    return {query: rows(ctx, f"{query} ORDER BY ALL") for query in FACTS}


@pytest.mark.thorough
def test_each_format_is_read_alike(tmp_path):
    read = []
    for form in ("tsv", "tsv.gz", "csv", "json", "parquet"):
        write(tmp_path / form, SITE, form)
        with staged(tmp_path / form, FILES) as ctx:
            read.append(
                [
                    rows(ctx, f"SELECT * EXCLUDE (file, row) FROM staged.{table} ORDER BY ALL")
                    for table in TABLES
                ]
            )
    assert read == [read[0]] * 5


def test_a_ragged_or_unreadable_row_is_marked(tmp_path):
    write(tmp_path, SITE, "tsv.gz")
    path = tmp_path / "cd2/web_logs/job_1/part-00000.tsv.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    more = [lines[1][:70], lines[1] + "\ta\tb", lines[1].replace(at(4), "soon")]
    path.write_bytes(gzip.compress("\n".join(lines + more).encode()))
    with staged(tmp_path, FILES) as ctx:
        bad = rows(ctx, "SELECT row, problem FROM staged.events WHERE problem IS NOT NULL")
        assert bad == [(10, RAGGED), (11, RAGGED), (12, "timestamp is not an ISO time")]


def test_a_snapshot_gives_the_sites_facts_and_an_increment_changes_only_later_days(tmp_path):
    write(tmp_path, SITE)
    with ingested(tmp_path, FILES) as ctx:
        assert facts(ctx) == FACTS
    increment = {
        "web_logs": [request(7, user=4), request(8, timestamp=at(25))],
        "enrollments": [{"id": 3}, enrolment(4, 3, updated_at=at(25))],
        "assignments": [assignment(1, due_at=at(16))],
        "submissions": [submission(1, 1, score=15.0, updated_at=at(24))],
    }
    write(tmp_path, increment, job="job_0", ts=at(25))
    with ingested(tmp_path) as ctx:
        assert rows(ctx, "SELECT sum(clicks) FROM daily_activity") == [(4,)]
        since = "FROM enrolments WHERE known_from > '2024-03-20' ORDER BY ALL"
        assert rows(ctx, f"SELECT student_id, day(known_from), state {since}") == [
            ("2", 26, "withdrawn"),
            ("3", 26, "enrolled"),
        ]
        assert rows(ctx, "SELECT day(known_from), score FROM marks ORDER BY ALL") == [
            (15, 0.75),
            (25, None),
        ]
        moved = "FROM assessments WHERE student_id IS NULL AND assessment_id = 'assign:1'"
        assert rows(ctx, f"SELECT known_from, day(due_on) {moved} ORDER BY ALL") == [
            (date(2024, 1, 22), 10),
            (date(2024, 3, 26), 17),
        ]
    for path in (tmp_path / "cd2/submissions/job_1").iterdir():
        path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(DataError, match="cut off"), ingested(tmp_path):
        pass


@pytest.mark.thorough
def test_a_registrar_is_matched_by_sis_ids_and_cross_listed_courses_share_the_work(tmp_path):
    write(tmp_path, SITE)
    (tmp_path / "roll.csv").write_text("student,course\nS1,LAB-24S1\nS3,LAB-24S1\nS4,ART-24S1\n")
    with ingested(tmp_path, FILES + '[sources.sis]\nkind = "registrar"\npath = "roll.csv"') as ctx:
        assert rows(
            ctx, "SELECT course_id, student_id, clicks FROM daily_activity ORDER BY ALL"
        ) == [("ART-24S1", "S4", 1), ("LAB-24S1", "S1", 2)]
        assert rows(ctx, "SELECT student_id FROM enrolments WHERE NOT has_account") == [("S3",)]
        funnel.report(ctx, date(2024, 3, 20))
        messages = " ".join(finding.message for finding in ctx.findings)
        assert "no account on Canvas" in messages and "Moodle" not in messages


@pytest.mark.thorough
def test_a_finished_course_keeps_its_history_through_the_year(tmp_path):
    """Its SIS id is taken by next year's course, a student's id changes, and rows are cleared."""
    write(tmp_path, SITE)
    (tmp_path / "roll.csv").write_text("student,course\nS1,LAB-24S1\nS2,LAB-24S1\n")
    text = FILES + '[sources.sis]\nkind = "registrar"\npath = "roll.csv"\n'
    with ingested(tmp_path, text, date(2024, 3, 21)) as ctx:
        before = facts(ctx)
    shutil.rmtree(tmp_path / "cd2/submissions")
    write(tmp_path, {"submissions": SITE["submissions"][:1]})
    with (
        pytest.raises(DataError, match="rows_vanished"),
        ingested(tmp_path, None, date(2024, 3, 22)),
    ):
        pass

    write(tmp_path, SITE)
    shutil.rmtree(tmp_path / "cd2/web_logs")
    write(tmp_path, {"web_logs": [request(20, course_id=None, timestamp=at(1, 7))]})
    with ingested(tmp_path, None, date(2024, 7, 2)):
        pass
    course = SITE["courses"][0]
    changes = {
        "web_logs": [request(21, course_id=12, timestamp=at(20, 7))],
        "courses": [
            course | {"sis_source_id": "LAB-24S1_old"},
            course | {"id": 12, "start_at": at(15, 7), "conclude_at": at(1, 11)},
        ],
        "pseudonyms": [{"id": 11, "user_id": 1, "sis_user_id": "N1", "workflow_state": "active"}],
        "enrollments": [{"id": 1}],
    }
    write(tmp_path, changes, job="job_2", ts=at(20, 7))
    with ingested(
        tmp_path, text.replace("sources.canvas", "sources.lms"), date(2024, 7, 22)
    ) as ctx:
        assert facts(ctx) == before


@pytest.mark.parametrize("table", ["web_logs", "submissions"])
def test_a_missing_table_is_named(tmp_path, table):
    write(tmp_path, {name: records for name, records in SITE.items() if name != table})
    with pytest.raises(DataError, match=f"has no table {table}"), ingested(tmp_path, FILES):
        pass


@pytest.mark.parametrize("name", ["postgres", "mariadb"])
def test_the_clients_database_gives_the_same_facts(tmp_path, monkeypatch, request, name):
    server = request.getfixturevalue(name)
    database, dot = server.new_database(), "." if name == "postgres" else "__"
    monkeypatch.setenv("CANVAS_URL", server.url(database))
    if name == "postgres":
        server.run(
            database,
            *(f"CREATE SCHEMA {each}" for each in ("canvas", "canvas_logs", "instructure_dap")),
        )
    actions, log, syncs = (
        f"canvas_logs{dot}actions",
        f"canvas_logs{dot}web_logs",
        f"instructure_dap{dot}table_sync",
    )
    statements = [
        f"CREATE TABLE {actions} (id INT PRIMARY KEY, value TEXT)",
        f"INSERT INTO {actions} VALUES (1, 'show'), (2, 'ping')",
    ]
    for table, records in SITE.items():
        frame = pl.DataFrame(records).with_columns(
            pl.col("^web_application_action$").replace_strict({"show": 1, "ping": 2})
        )
        statements += _filled(log if table == "web_logs" else f"canvas{dot}{table}", frame)
    server.run(
        database,
        *statements,
        f"ALTER TABLE {log} ADD FOREIGN KEY (web_application_action) REFERENCES {actions} (id)",
        *_filled(syncs, pl.DataFrame({"source_table": list(SITE), "timestamp": at(21)})),
    )
    with ingested(tmp_path, DATABASE) as ctx:
        assert facts(ctx) == FACTS
        assert counts(ctx)["events.excluded.passive_event"] == 1
    behind = f"UPDATE {syncs} SET timestamp = '2024-03-%s' WHERE source_table <> 'web_logs'"
    server.run(database, behind % "10")
    with ingested(tmp_path) as ctx:
        assert "canvas_tables_quiet" in counts(ctx)
    # A deadline has gone by since, in a class that was at work.
    server.run(database, behind % "01")
    with pytest.raises(DataError, match="dap syncdb` for submissions"), ingested(tmp_path):
        pass


def _filled(table, frame):
    is_time = pl.col("^.*(_at|timestamp|date)$")
    frame = frame.with_columns(is_time.str.to_datetime("%Y-%m-%dT%H:%M:%SZ"))
    types = {pl.Int64: "INT", pl.Float64: "FLOAT", pl.Boolean: "BOOLEAN", pl.String: "TEXT"}
    columns = ", ".join(
        f"{name} {types.get(kind, 'TIMESTAMP NULL')}" for name, kind in frame.schema.items()
    )

    def cell(value):
        return "NULL" if value is None else str(value) if isinstance(value, int) else f"'{value}'"

    values = ", ".join(f"({', '.join(map(cell, row))})" for row in frame.rows())
    return [f"CREATE TABLE {table} ({columns})", f"INSERT INTO {table} VALUES {values}"]


def test_an_increment_of_a_quiet_table_may_be_empty(tmp_path):
    write(tmp_path, SITE)
    for table in SITE:
        quiet = tmp_path / "cd2" / table / "job_2"
        quiet.mkdir()
        (quiet / "part-00000.json.gz").write_bytes(gzip.compress(b""))
        (quiet / "part-00001.tsv.gz").write_bytes(gzip.compress(b""))
        (quiet / "part-00002.json").touch()
        (quiet / "part-00003.csv").touch()
    with staged(tmp_path, FILES) as ctx:
        assert rows(ctx, "SELECT count(*), count(problem) FROM staged.events") == [(8, 0)]
        assert rows(ctx, "SELECT count(*) FROM staged.submissions") == [(2,)]
