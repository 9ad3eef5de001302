"""Rows to publish, and what each kind of reader then finds."""

import glob
from collections import Counter
from datetime import date, timedelta

import duckdb

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from stillhere.tasks.delivery.publish import publish
from support import blank
from support.command import RUN_TABLES
from support.project import opened

SETTINGS = '[sources.ou]\nkind = "oulad"\npath = "data"\n'
DAY = date(2022, 3, 30)


def project(folder, extra_settings="", on_disk=False):
    """A Context on an empty warehouse."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "stillhere.toml").write_text(SETTINGS + extra_settings)
    settings = load_settings(folder / "stillhere.toml")
    db = blank.on_disk(settings.warehouse_file) if on_disk else blank.in_memory()
    return Context(db, settings)


def publish_in(folder):
    with opened(folder) as ctx:
        publish(ctx.db, ctx.settings)


def add_night(db, night, courses=("MATH101", "STAT101"), students=5, run_id=None):
    """What a run for DAY plus some nights would write."""
    day, run_id = DAY + timedelta(night), run_id or f"run-{night}"
    execute = db.connection.execute
    for course in courses:
        execute(
            """INSERT INTO published.courses
                (course_id, module, term, start_date, end_date, break_days)
            SELECT $1, $1, NULL, '2022-02-17', '2022-06-25', [DATE '2022-04-15']
            WHERE $1 NOT IN (SELECT course_id FROM published.courses)""",
            [course],
        )
        execute(
            "DELETE FROM published.student_scores WHERE as_of = ? AND course_id = ?", [day, course]
        )
        execute(
            """INSERT INTO published.student_scores BY NAME
            SELECT $1 AS as_of, $2 AS course_id, 's' || range AS student_id, 'scored' AS status,
                42 AS duration, (range + 1) / 1e6 + $4 / 100 AS p_fail, range + 1 AS risk_rank,
                ['No activity for 12 days'] AS reasons, $3 AS run_id
            FROM range($5)""",
            [day, course, run_id, night, students],
        )
        execute(
            "DELETE FROM published.daily_activity WHERE date = ? AND course_id = ?", [day, course]
        )
        execute("INSERT INTO published.daily_activity VALUES (?, 's0', ?, 7)", [course, day])
    add_run(db, day, run_id)


def add_run(db, day, run_id, command="run", status="succeeded"):
    db.connection.execute(
        """INSERT INTO published.runs
            (run_id, command, as_of, status, started_at, code_version, settings_hash, watermarks)
        VALUES (?, ?, ?, ?, '2022-03-30 14:00:00.25', '1', 'abc', '{"lms": 3}')""",
        [run_id, command, day, status],
    )


def _rows(connection, schema):
    names = connection.execute(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", [schema]
    ).fetchall()
    return {name: bag(connection.execute(f"FROM {schema}.{name}").fetchall()) for (name,) in names}


def bag(rows):
    return Counter(map(repr, rows))


def in_warehouse(db):
    return _rows(db.connection, "published")


def in_duckdb(root):
    with duckdb.connect(root / "published" / "stillhere.duckdb", read_only=True) as connection:
        return _rows(connection, "main")


def in_parquet(root):
    with duckdb.connect() as connection:
        return {
            table.name: bag(
                connection.execute(
                    "FROM read_parquet(?, hive_partitioning = false)",
                    [f"{glob.escape(str(table))}/*.parquet"],
                ).fetchall()
            )
            for table in (root / "published" / "parquet").iterdir()
        }


def results(root):
    """The published rows, less all that tells one run from another."""
    with duckdb.connect(root / "published" / "stillhere.duckdb", read_only=True) as connection:
        tables = {name for (name,) in connection.execute("SHOW TABLES").fetchall()}
        return {
            name: bag(
                connection.execute(
                    f"SELECT COLUMNS(lambda c: c <> 'run_id') FROM {name}"
                ).fetchall()
            )
            for name in tables.difference(RUN_TABLES)
        }
