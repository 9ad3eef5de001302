"""Ingesting and validating a simulated Moodle log, beside DuckDB's bare load of the same CSV file.

The site has 751 courses and 20,000 students, and its log has all of Moodle's 21 columns. The next
night adds one more day to the same file. Each measurement has a process of its own.
"""

import argparse
import resource
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from stillhere.tasks.core.build import build
from stillhere.tasks.core.load import validate
from stillhere.tasks.ingest import history
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.connections import DEFAULT_MEMORY_LIMIT

LOG = "mdl_logstore_standard_log.csv"
START = 1_708_254_000  # Midnight on 19 February 2024 in Auckland.
DAYS = 120
TODAY = date(2024, 6, 20)
SETTINGS = 'timezone = "Pacific/Auckland"\n[sources.lms]\nkind = "moodle-tables"\npath = "."\n'
QUIET = "SET enable_progress_bar = false"
# Each student takes four courses.
SEATS = "(SELECT range AS id, 10 + id // 4 AS userid, 2 + id % 751 AS course FROM range(80000))"
TABLES = {
    "user": "SELECT 10 + range AS id, 'S' || id AS idnumber FROM range(20000)",
    "course": f"""SELECT 2 + range AS id, 'C' || id || '-24S1' AS shortname, {START} AS startdate,
        {START} + 125 * 86400 AS enddate FROM range(751)""",
    "context": "SELECT 2 + range AS id, 50 AS contextlevel, id AS instanceid FROM range(751)",
    "enrol": "SELECT 2 + range AS id, id AS courseid, 0 AS status FROM range(751)",
    "role_assignments": f"SELECT id, 5 AS roleid, course AS contextid, userid FROM {SEATS}",
    "user_enrolments": f"SELECT id, course AS enrolid, userid, {START} AS timecreated FROM {SEATS}",
}
LOG_ROWS = rf"""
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

# A step's name, seconds, CPU seconds, and the process's peak memory in GiB by its end.
Step = tuple[str, float, float, float]


def write_site(folder: Path, rows: int) -> list[Step]:
    (folder / "stillhere.toml").write_text(SETTINGS)
    duckdb.execute(QUIET)
    for name, query in TABLES.items():
        duckdb.sql(query).write_csv(str(folder / f"mdl_{name}.csv"))
    for first, last, name in [(0, rows, LOG), (rows, rows + rows // DAYS, "next_day")]:
        log = duckdb.sql(LOG_ROWS, params={"first": first, "last": last, "rows": rows})
        log.write_csv(str(folder / name), header=not first)
    return []


@contextmanager
def timed(name: str, steps: list[Step]) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    steps.append((name, time.perf_counter() - wall, time.process_time() - cpu, peak))


def bare_load(folder: Path, files: str = LOG, null: str = "") -> list[Step]:
    steps: list[Step] = []
    config = {"memory_limit": DEFAULT_MEMORY_LIMIT}
    with (
        timed("DuckDB's bare load", steps),
        duckdb.connect(folder / "bare.duckdb", config=config) as db,
    ):
        db.execute(QUIET)
        db.execute("CREATE TABLE log AS FROM read_csv(?, nullstr = ?)", [str(folder / files), null])
    (folder / "bare.duckdb").unlink()
    return steps


def night(folder: Path) -> list[Step]:
    """The steps of ``ingest.load``, taken one at a time."""
    import great_expectations  # noqa: F401  Its import costs the same for any number of rows.

    steps: list[Step] = []
    settings = load_settings(folder / "stillhere.toml")
    with Warehouse.open(settings.warehouse_file) as db:
        ctx = Context(db, settings)
        with staging(ctx, TODAY, folder / "scratch") as staged:
            with timed("read", steps):
                staged.read("lms")
            with timed("validate", steps):
                validate(staged, TODAY)
            with timed("store", steps), db.transaction():
                arrivals = history.store(staged, TODAY)
            with timed("core tables", steps), db.transaction():
                build(ctx, arrivals)
    read = next(found.rows for found in ctx.findings if found.check_name == "rows.events.read")
    ingest = steps[:3]
    total = (sum(step[1] for step in ingest), sum(step[2] for step in ingest), ingest[-1][3])
    return [*ingest, (f"**{read:,} rows ingested and validated**", *total), steps[3]]


def apart(function: Callable[..., list[Step]], *arguments: object) -> list[Step]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measure(folder: Path, rows: int) -> None:
    apart(write_site, folder, rows)
    [bare] = apart(bare_load, folder)
    first = apart(night, folder)
    with (folder / LOG).open("ab") as log, (folder / "next_day").open("rb") as next_day:
        shutil.copyfileobj(next_day, log)
    report(bare, first, apart(night, folder))


def report(bare: Step, first: list[Step], second: list[Step]) -> None:
    print("| Night | Step | Seconds (CPU) | Times the bare load (CPU) | Peak, GiB |")
    print("| --- | --- | ---: | ---: | ---: |")
    for label, steps in [("", [bare]), ("First", first), ("Next", second)]:
        for name, wall, cpu, peak in steps:
            print(
                f"| {label} | {name} | {wall:.1f} ({cpu:.1f}) "
                f"| {wall / bare[1]:.2f} ({cpu / bare[2]:.2f}) | {peak:.1f} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000, help="rows in the log")
    with TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().rows)
