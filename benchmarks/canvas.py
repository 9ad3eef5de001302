"""Ingesting and validating simulated Canvas requests, beside DuckDB's bare load of the same files.

The site has 751 courses and 20,000 students. Its web_logs come as the client downloads them, in
gzipped TSV parts, and the next night brings one more day as an increment.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.ingest import DAYS, QUIET, SEATS, START, Step, apart, bare_load, night, report

PART_ROWS = 1_000_000
SETTINGS = 'timezone = "Pacific/Auckland"\n[sources.lms]\nkind = "canvas"\npath = "cd2"\n'
ISO = (
    "CREATE MACRO iso(at_) AS strftime(make_timestamp(at_::BIGINT * 1000000), '%Y-%m-%dT%H:%M:%SZ')"
)
TABLES = {
    "courses": f"""SELECT 2 + range AS id, 'C' || id || '-24S1' AS sis_source_id,
        iso({START}) AS start_at, iso({START} + 125 * 86400) AS conclude_at FROM range(751)""",
    "enrollments": f"""SELECT id, userid AS user_id, course AS course_id,
        iso({START}) AS created_at,
        'StudentEnrollment' AS type, 'active' AS workflow_state FROM {SEATS}""",
}
REQUESTS = f"""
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


def write_part(rows: duckdb.DuckDBPyRelation, folder: Path, part: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    changed = "timestamp" if "timestamp" in rows.columns else f"iso({START})"
    named = rows.select(
        f"""{changed} AS "meta.ts", 'U' AS "meta.action", id AS "key.id",
        COLUMNS('^([^i].*|in.*)$') AS "value.\\1" """
    )
    named.write_csv(str(folder / f"part-{part:05}.tsv.gz"), sep="\t", na_rep="\\N")


def write_requests(folder: Path, first: int, last: int, rows: int) -> list[Step]:
    duckdb.execute(f"{QUIET}; {ISO}")
    if not first:
        for name, query in TABLES.items():
            write_part(duckdb.sql(query), folder / "cd2" / name, 0)
    for part, start in enumerate(range(first, last, PART_ROWS)):
        span = {"first": start, "last": min(start + PART_ROWS, last), "rows": rows}
        write_part(duckdb.sql(REQUESTS, params=span), folder / f"cd2/web_logs/job_{first}", part)
    return []


def measure(folder: Path, rows: int) -> None:
    (folder / "stillhere.toml").write_text(SETTINGS)
    apart(write_requests, folder, 0, rows, rows)
    [bare] = apart(bare_load, folder, "cd2/web_logs/*/*.gz", "\\N")
    first = apart(night, folder)
    apart(write_requests, folder, rows, rows + rows // DAYS, rows)
    report(bare, first, apart(night, folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000, help="rows in web_logs")
    with TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().rows)
