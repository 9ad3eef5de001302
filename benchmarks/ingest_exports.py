"""Simulated exports of any size, one for each reader, for benchmarks/ingest.py.

The site has 751 courses and 20,000 students. A writer fills the folder `exports`. It may put one
more day in `next`, whose files the next night finds appended to those of the same names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

START = 1_708_254_000  # Midnight on 19 February 2024 in Auckland.
DAYS = 120
PART_ROWS = 1_000_000
MACROS = """
SET enable_progress_bar = false;
CREATE MACRO clock(at_, way) AS strftime(make_timestamp(at_::BIGINT * 1000000), way);
CREATE MACRO iso(at_) AS clock(at_, '%Y-%m-%dT%H:%M:%SZ');
CREATE MACRO local(at_, way) AS clock(at_ + 13 * 3600, way);
"""
# Each student takes four courses.
SEATS = "(SELECT range AS id, 10 + id // 4 AS userid, 2 + id % 751 AS course FROM range(80000))"
MOODLE_TABLES = {
    "user": "SELECT 10 + range AS id, 'S' || id AS idnumber FROM range(20000)",
    "course": f"""SELECT 2 + range AS id, 'C' || id || '-24S1' AS shortname, {START} AS startdate,
        {START} + 125 * 86400 AS enddate FROM range(751)""",
    "context": "SELECT 2 + range AS id, 50 AS contextlevel, id AS instanceid FROM range(751)",
    "enrol": "SELECT 2 + range AS id, id AS courseid, 0 AS status FROM range(751)",
    "role_assignments": f"SELECT id, 5 AS roleid, course AS contextid, userid FROM {SEATS}",
    "user_enrolments": f"SELECT id, course AS enrolid, userid, {START} AS timecreated FROM {SEATS}",
}
MOODLE_LOG = rf"""
WITH drawn AS (
    SELECT range + 1 AS id, (hash(range) % 80000)::INT AS seat, (hash(range, 1) % 100)::INT AS dice,
        2 + seat % 751 AS course, 50 * course + (hash(range, 2) % 50)::INT AS page,
        ['core', 'mod_resource', 'mod_quiz', 'mod_forum', 'mod_assign'][1 + dice % 5] AS component,
        ['course', 'course_module', 'attempt', 'discussion', 'submission_status'][1 + dice % 5]
            AS target
    FROM range($first, $last)
)
SELECT
    id, '\' || component || '\event\' || target || '_viewed' AS eventname, component,
    'viewed' AS action, target, nullif(substr(component, 5), '') AS objecttable,
    if(component = 'core', NULL, page) AS objectid, 'r' AS crud, 2 AS edulevel,
    page + 1000 AS contextid, if(component = 'core', 50, 70) AS contextlevel,
    if(component = 'core', course, page) AS contextinstanceid, 10 + seat // 4 AS userid,
    if(dice < 10, 0, course) AS courseid, if(dice % 5 = 2, userid, NULL) AS relateduserid,
    0 AS anonymous, if(dice % 5 = 2, '{{"quizid":"' || page || '","page":"0"}}', 'null') AS other,
    {START} + (id - 1) * {DAYS} * 86400 // $rows AS timecreated,
    if(dice > 89, 'ws', 'web') AS origin,
    '192.0.2.' || seat % 250 AS ip, if(dice = 50, 2, NULL) AS realuserid
FROM drawn
"""
CANVAS_TABLES = {
    "courses": f"""SELECT 2 + range AS id, 'C' || id || '-24S1' AS sis_source_id,
        iso({START}) AS start_at, iso({START} + 125 * 86400) AS conclude_at FROM range(751)""",
    "enrollments": f"""SELECT id, userid AS user_id, course AS course_id,
        iso({START}) AS created_at,
        'StudentEnrollment' AS type, 'active' AS workflow_state FROM {SEATS}""",
}
CANVAS_LOG = f"""
WITH drawn AS (
    SELECT range AS n, (hash(n) % 80000)::INT AS seat, (hash(n, 1) % 100)::INT AS dice,
        2 + seat % 751 AS course, 50 * course + (hash(n, 2) % 50)::INT AS page,
        ['courses', 'files', 'quizzes/quizzes', 'discussion_topics', 'assignments'][1 + dice % 5]
            AS controller
    FROM range($first, $last)
)
SELECT
    md5(n::VARCHAR)::UUID AS id, iso({START} + n * {DAYS} * 86400 // $rows) AS timestamp,
    10 + seat // 4 AS user_id, if(dice = 50, 2, NULL) AS real_user_id,
    if(dice < 10, NULL, course) AS course_id, if(dice % 5 = 2, page, NULL) AS quiz_id,
    if(dice % 5 = 3, page, NULL) AS discussion_id, NULL::INT AS conversation_id,
    if(dice % 5 = 4, page, NULL) AS assignment_id,
    concat('/courses/', course, '/', controller, '/', page, '?module_item_id=', page + 7) AS url,
    'GET' AS http_method, 200 AS http_status, 'HTTP/2.0' AS http_version,
    '192.0.2.' || seat % 250 AS remote_ip, hash(n, 3) % 900000 AS interaction_micros,
    controller AS web_application_controller,
    if(dice > 89, 'ping', 'show') AS web_application_action,
    'Course' AS web_application_context_type, course AS web_application_context_id,
    md5(seat || '/' || n // 400000)::UUID AS session_id, if(dice > 79, 7, NULL) AS developer_key_id,
    dice = 4 AS participated,
    'Mozilla/5.0 (X11; Linux x86_64) Simulated/' || seat % 40 || '.0' AS user_agent
FROM drawn
"""
CLICKS = f"""(
SELECT range AS n, (hash(n) % 80000)::INT AS seat, 10 + seat // 4 AS userid,
    2 + seat % 751 AS course, 'C' || course || '-24S1' AS code,
    50 * course + (hash(n, 2) % 50)::INT AS page, 1 + (hash(n, 1) % 4)::INT AS dice,
    ['resource', 'quiz', 'forum', 'assign'][dice] AS tool,
    {START} + n * {DAYS} * 86400 // $rows AS seconds
FROM range($rows))"""
LOGS_REPORT = f"""
SELECT code, local(seconds, '%d/%m/%y, %H:%M:%S') AS "Time", 'Name ' || userid AS "User full name",
    '-' AS "Affected user", 'Page ' || page AS "Event context",
    ['File', 'Quiz', 'Forum', 'Assignment'][dice] AS "Component",
    'Course module viewed' AS "Event name",
    format('The user with id ''{{}}'' viewed the ''{{}}'' activity with course module id ''{{}}''.',
        userid, tool, page) AS "Description",
    'web' AS "Origin", '192.0.2.' || seat % 250 AS "IP address"
FROM {CLICKS}
WHERE course % $parts = $part
ORDER BY n DESC"""
STATEMENTS = f"""
SELECT md5(n::VARCHAR)::UUID AS id, iso(seconds) AS timestamp,
    {{account: {{homePage: 'https://learn.example.org', name: 'S' || userid}}}} AS actor,
    {{id: 'http://id.tincanapi.com/verb/viewed'}} AS verb,
    {{id: format('https://learn.example.org/mod/{{}}/view.php?id={{}}', tool, page)}} AS object,
    {{contextActivities: {{parent: [{{id: 'https://learn.example.org/courses/' || code}}]}}}}
        AS context
FROM {CLICKS}"""
# A registrar's rows, or a gradebook's, go back as many terms as it takes.
CLASSES = """(
SELECT range AS n, n // 80000 AS terms_ago, 'S' || (10 + n % 80000 // 4 + 2500 * terms_ago) AS id,
    DATE '2024-02-19' - (terms_ago * 91)::INT AS start,
    concat('C', 2 + n % 80000 % 751, '-', strftime(start, '%Y%m')) AS code
FROM range($rows))"""


def _write(path: Path, query: str, values: dict[str, int] | None = None, **options: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(query, params=values).write_csv(str(path), **options)


def _nights(folder: Path, rows: int) -> list[tuple[Path, int, int]]:
    return [(folder / "exports", 0, rows), (folder / "next", rows, rows + rows // DAYS)]


def moodle_tables(folder: Path, rows: int) -> None:
    """One log, with all of Moodle's 21 columns."""
    for name, query in MOODLE_TABLES.items():
        _write(folder / f"exports/mdl_{name}.csv", query)
    for night, first, last in _nights(folder, rows):
        span = {"first": first, "last": last, "rows": rows}
        _write(night / "mdl_logstore_standard_log.csv", MOODLE_LOG, span, header=not first)


def canvas(folder: Path, rows: int) -> None:
    """As the client downloads them, in gzipped TSV parts."""

    def write(path: Path, query: str, changed: str, span: dict[str, int] | None = None) -> None:
        named = f"""SELECT {changed} AS "meta.ts", 'U' AS "meta.action", id AS "key.id",
            COLUMNS('^([^i].*|in.*)$') AS "value.\\1" FROM ({query})"""
        _write(path, named, span, sep="\t", na_rep="\\N")

    for name, query in CANVAS_TABLES.items():
        write(folder / f"exports/{name}/part-00000.tsv.gz", query, f"iso({START})")
    for night, first, last in _nights(folder, rows):
        for part, start in enumerate(range(first, last, PART_ROWS)):
            span = {"first": start, "last": min(start + PART_ROWS, last), "rows": rows}
            path = night / f"web_logs/job_{first}/part-{part:05}.tsv.gz"
            write(path, CANVAS_LOG, "timestamp", span)


def moodle_logs(folder: Path, rows: int) -> None:
    """One download for each course."""
    parts = 1 + rows // (5 * PART_ROWS)
    for part in range(parts):
        report = duckdb.sql(LOGS_REPORT, params={"rows": rows, "parts": parts, "part": part}).pl()
        for (code,), own in report.partition_by("code", as_dict=True, include_key=False).items():
            own.write_csv(folder / f"exports/logs_{code}_20240619-0900.csv")


def brightspace(folder: Path, rows: int) -> None:
    tables = {
        "Users": "SELECT 10 + range AS UserId, 'S' || UserId AS OrgDefinedId FROM range(20000)",
        "Organizational Units": f"""SELECT 2 + range AS OrgUnitId, 'Course Offering' AS Type,
            'C' || OrgUnitId || '-24S1' AS Code, iso({START}) AS StartDate,
            iso({START} + 125 * 86400) AS EndDate FROM range(751)""",
        "User Enrollments": f"""SELECT course AS OrgUnitId, userid AS UserId, 'Student' AS RoleName,
            iso({START}) AS EnrollmentDate FROM {SEATS}""",
    }
    for name, query in tables.items():
        _write(folder / f"exports/{name}.csv", query)
    visits = f"""SELECT course AS OrgUnitId, userid AS UserId,
        clock(seconds, '%Y-%m-%dT%H:%M:%S.0000000Z') AS Timestamp, 'Pulse' AS Source
        FROM {CLICKS}"""
    _write(folder / "exports/Course Access Log.csv", visits, {"rows": rows})


def xapi(folder: Path, rows: int) -> None:
    path = duckdb.ConstantExpression(str(folder / "exports/statements.jsonl"))
    duckdb.execute(f"COPY ({STATEMENTS}) TO {path} (FORMAT json)", {"rows": rows})


def events(folder: Path, rows: int) -> None:
    """As a query on Blackboard's or Sakai's log gives them."""
    clicks = f"""SELECT 'S' || userid AS student_id, code AS course_id,
        local(seconds, '%Y-%m-%d %H:%M:%S') AS time, tool AS kind, page AS item FROM {CLICKS}"""
    _write(folder / "exports/events.csv", clicks, {"rows": rows})


def register(folder: Path, rows: int) -> None:
    marks = f"""SELECT 'S' || (10 + range % 80000 // 4) AS student_id,
        'C' || (2 + range % 80000 % 751) || '-24S1' AS course_id,
        local({START} + range // 80000 * 80000 * {DAYS} * 24 // $rows * 3600, '%Y-%m-%d %H:%M')
            AS time,
        if(hash(range) % 5 = 0, 'absent', 'present') AS attended FROM range($rows)"""
    _write(folder / "exports/register.csv", marks, {"rows": rows})


def oulad(folder: Path, rows: int) -> None:
    course = "'M' || course AS code_module, '2024B' AS code_presentation"
    tables = {
        "courses": f"SELECT DISTINCT {course}, 240 AS module_presentation_length FROM {SEATS}",
        "studentInfo": f"""SELECT {course}, userid AS id_student, 'Pass' AS final_result,
            'A Level or Equivalent' AS highest_education, 0 AS num_of_prev_attempts,
            60 AS studied_credits FROM {SEATS}""",
        "studentRegistration": f"""SELECT {course}, userid AS id_student, -20 AS date_registration,
            NULL AS date_unregistration FROM {SEATS}""",
        "assessments": f"""SELECT DISTINCT {course}, course AS id_assessment,
            'TMA' AS assessment_type, 30 AS date, 100 AS weight FROM {SEATS}""",
        "studentAssessment": f"""SELECT course AS id_assessment, userid AS id_student,
            29 AS date_submitted, 0 AS is_banked, 70 AS score FROM {SEATS}""",
        "vle": "SELECT range AS id_site, 'resource' AS activity_type FROM range(40000)",
    }
    for name, query in tables.items():
        _write(folder / f"exports/{name}.csv", query)
    clicks = f"""SELECT {course}, userid AS id_student, page AS id_site,
        (seconds - {START}) // 86400 AS date, dice AS sum_click FROM {CLICKS}"""
    _write(folder / "exports/studentVle.csv", clicks, {"rows": rows})


def registrar(folder: Path, rows: int) -> None:
    records = f"""SELECT id AS student_id, code AS course_id, start AS "start date",
        start + 84 AS "end date", start - 20 AS "enrolment date",
        if(hash(n) % 20 = 0, 'Withdrawn', 'Enrolled') AS status,
        if(status = 'Withdrawn', 'W', ['A', 'B', 'C', 'D', 'F'][1 + (hash(n, 1) % 5)::INT]) AS grade
        FROM {CLASSES}"""
    _write(folder / "exports/records_2024-06-19.csv", records, {"rows": rows})


def coursework(folder: Path, rows: int) -> None:
    """One row for each student and piece, with ten pieces to a course."""
    work = f"""SELECT id AS student_id, code AS course_id, 'Piece ' || piece AS assessment,
        start + 7 * piece::INT AS due, due - (hash(n, piece) % 3)::INT AS submitted,
        hash(n, piece, 1) % 21 AS mark, 20 AS out_of, due + 7 AS released
        FROM {CLASSES}, range(1, 11) AS pieces(piece)"""
    _write(folder / "exports/work_2024-06-19.csv", work, {"rows": rows // 10})


@dataclass(frozen=True)
class Export:
    write: Callable[[Path, int], None]
    kind: str
    # The files that hold the rows, within `exports`.
    files: str
    bare_load: str = "read_csv(?)"
    settings: str = ""
    # A file that is read whole may have at most 10 million rows and 1 GB.
    most_rows: int | None = None


EXPORTS = {
    "moodle-tables": Export(moodle_tables, "moodle-tables", "mdl_logstore_standard_log.csv"),
    "canvas": Export(canvas, "canvas", "web_logs/*/*.gz", r"read_csv(?, nullstr = '\N')"),
    "brightspace": Export(brightspace, "brightspace", "Course Access Log.csv"),
    "oulad": Export(oulad, "oulad", "studentVle.csv"),
    "events": Export(events, "events", "*.csv"),
    "register": Export(register, "events", "*.csv", settings='signal = "attendance"'),
    "xapi": Export(xapi, "xapi", "*.jsonl", "read_json(?)"),
    "moodle-logs": Export(moodle_logs, "moodle-logs", "*.csv"),
    "registrar": Export(registrar, "registrar", "*.csv", most_rows=10_000_000),
    "coursework": Export(coursework, "coursework", "*.csv", most_rows=10_000_000),
}


def write(export: Export, folder: Path, rows: int) -> None:
    """The settings come last, so a folder that has them is complete."""
    (folder / "exports").mkdir(parents=True, exist_ok=True)
    duckdb.execute(MACROS)
    export.write(folder, rows)
    source = f'[sources.lms]\nkind = "{export.kind}"\npath = "exports"\n{export.settings}\n'
    (folder / "stillhere.toml").write_text(f'timezone = "Pacific/Auckland"\n{source}')
