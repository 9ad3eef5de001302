"""The time of each command that works on a project, on a copy of one that has had a run."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb

from benchmarks.engagement_data import print_markdown
from benchmarks.timing import Project, Timing

EXAMPLES = """
SELECT as_of, student_id, (SELECT min(course_id) FROM grid_results)
FROM student_scores WHERE status = 'scored' ORDER BY as_of DESC, student_id LIMIT 1
"""


def time_each(folder: Path, skip: list[str]) -> dict[str, Timing]:
    copy = folder.with_name("commands")
    subprocess.run(["cp", "-a", folder, copy], check=True)
    project = Project(folder.name, Path(sys.executable).with_name("stillhere"), copy)
    with duckdb.connect(copy / "published/stillhere.duckdb", read_only=True) as db:
        [(day, student, course)] = db.sql(EXAMPLES).fetchall()
    as_of = "--as-of", day
    commands = [
        ("status",),
        ("check", *as_of),
        ("backfill", "--dry-run", "--from", day, "--to", day),
        ("report",),
        ("dbt",),
        ("messages", *as_of),
        ("explain", student, *as_of),
        ("export", student),
        ("grid", "--course", course, *as_of),
        ("evaluate", *as_of),
        ("accept", "freshness", *as_of),
        ("backup",),
    ]
    timings = {str(each[0]): project.time(*each) for each in commands if each[0] not in skip}
    timings["restore"] = project.time("restore", max(copy.glob("backups/2*.duckdb")), "--yes")
    timings["forget"] = project.time("forget", student, "--yes")
    timings["the run after it"] = project.time("run", *as_of)
    shutil.rmtree(copy)
    return timings


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="such as one that `benchmarks.pipeline` kept")
    parser.add_argument("--skip", nargs="*", default=[], help="commands to leave out")
    options = parser.parse_args()
    found = time_each(options.folder.absolute(), options.skip)
    rows = ([name, f"{t.seconds:.1f}", f"{t.peak_gib:.1f}"] for name, t in found.items())
    print_markdown(["Command", "Seconds", "Peak, GiB"], rows)
