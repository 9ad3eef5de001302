"""Writes VERSION.tar.xz: a small simulated university as the installed release leaves it.

0.1.0 is commit f8e71a9, and 0.2.0 is ef72cbb. The project has an issued list, a backup, a log that
has since been purged and a forgotten student, and the next night's exports are waiting.
"""

import subprocess
import sys
import tarfile
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from stillhere.tasks.simulation import AS_OF, University, simulate

UNIVERSITY = University(
    students=50,
    finished_terms=1,
    largest_class=25,
    usual_class=12,
    largest_class_clicks=1,
    usual_clicks=1,
    extract_every=28,
    late_share=0,
)
FIRST, SECOND, NEXT = (AS_OF - timedelta(days) for days in (6, 5, 4))
KEPT_LOG_SECONDS = 14 * 86_400


def stillhere(folder, *arguments):
    program = "from stillhere.flows.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, *map(str, arguments)], cwd=folder, check=True)


def export_with_purged_log(folder, day):
    simulate(folder, UNIVERSITY, day)
    path = folder / "exports/moodle/mdl_logstore_standard_log.csv"
    time = pl.col("timecreated").cast(pl.Int64)
    log = pl.read_csv(path.read_bytes(), infer_schema=False)
    log.filter(time > time.max() - KEPT_LOG_SECONDS).write_csv(path)


def make(folder):
    simulate(folder, UNIVERSITY, FIRST)
    stillhere(folder, "run", "--as-of", FIRST)
    stillhere(folder, "backup")
    with duckdb.connect(folder / "published/stillhere.duckdb", read_only=True) as published:
        [(student,)] = published.sql("SELECT min(student_id) FROM outreach_list").fetchall()
    stillhere(folder, "forget", student, "--yes")
    (folder / "forgotten_student.txt").write_text(student)
    export_with_purged_log(folder, SECOND)
    stillhere(folder, "run", "--as-of", SECOND)
    export_with_purged_log(folder, NEXT)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        make(Path(name))
        with tarfile.open(
            Path(__file__).with_name(f"{version('stillhere')}.tar.xz"), "w:xz"
        ) as archive:
            for path in sorted(Path(name).iterdir()):
                if path.name not in ("reports", "prefect"):
                    archive.add(path, path.name)
