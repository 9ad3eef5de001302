"""Whole nights, by step, each in a process of its own as a scheduler would start it.

`oulad` is a first run and a backfill on the real data. `university` plays successive nights of a
simulated university, and of one with a tenth of its courses.
"""

import argparse
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from stillhere.flows.config import load_settings
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.operations.runs import journal
from stillhere.tasks.simulation import AS_OF, LARGE, University, replay
from stillhere.tasks.warehouse import Warehouse

OULAD = Path(__file__).parents[2] / "shared" / "data" / "oulad"
OULAD_NIGHT = date(2014, 11, 18)
NIGHTLY_TABLES = [
    "published.student_scores",
    "published.course_fits",
    "published.data_quality",
    "scored_dates",
]
EARLIER_NIGHTS = """
INSERT INTO {table}
WITH tonight AS (SELECT max(as_of) AS last_night FROM scored_dates)
SELECT latest.* REPLACE (days.date AS as_of, earlier.course_id AS course_id)
FROM tonight
JOIN {table} AS latest ON latest.as_of = last_night
JOIN courses ON courses.course_id = latest.course_id
JOIN courses AS earlier ON earlier.module = courses.module
JOIN course_days AS days ON days.course_id = earlier.course_id
WHERE days.date BETWEEN last_night - 364 AND last_night - 2
ORDER BY days.date, earlier.course_id
"""


@dataclass
class Timing:
    seconds: float
    peak_gib: float
    steps: dict[str, float]


def timed(folder: Path, *arguments: object) -> Timing:
    command = [str(Path(sys.executable).with_name("stillhere")), *map(str, arguments)]
    start = time.perf_counter()
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        # Prefect's server and the worker processes count too.
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    steps = journal.read(load_settings(folder / "stillhere.toml"))[-1].stage_seconds
    steps = {"start and stop": seconds - sum(steps.values())} | steps
    return Timing(seconds, peak / 2**30, steps)


def show(timings: dict[str, Timing]) -> None:
    steps = dict.fromkeys(step for timing in timings.values() for step in timing.steps)
    rows = [["Stage", *timings], ["---", *["---:"] * len(timings)]]
    rows += [[s, *(f"{t.steps.get(s, 0):.1f}" for t in timings.values())] for s in steps]
    rows.append(["**All, s**", *(f"{t.seconds:.0f}" for t in timings.values())])
    rows.append(["**Peak memory, GiB**", *(f"{t.peak_gib:.1f}" for t in timings.values())])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), end="\n\n", flush=True)


def oulad(folder: Path, data: Path, dates: int, singles: int) -> None:
    one, many = folder / "single", folder / "backfill"
    one.mkdir()
    (one / "stillhere.toml").write_text(f'[sources.ou]\nkind = "oulad"\npath = "{data}"\n')
    first = timed(one, "run", "--as-of", OULAD_NIGHT)
    shutil.copytree(one, many, symlinks=True)
    days = [OULAD_NIGHT + timedelta(n + 1) for n in range(dates)]
    nights = [timed(one, "run", "--as-of", day) for day in days[:singles]]
    backfill = timed(many, "backfill", "--from", days[0], "--to", days[-1])
    show({"First run": first, "Next night": nights[1], f"Backfill of {dates} dates": backfill})
    mean = sum(night.seconds for night in nights) / len(nights)
    print(f"A single run takes {mean:.1f} s, the mean of {len(nights)}.")
    print(f"The backfill takes {backfill.seconds / (mean * dates):.2f} of {dates} single runs.")


def add_a_year_of_scores(folder: Path) -> None:
    """Stand in for 363 earlier nights: each module's latest rows, on every day that it ran."""
    settings = load_settings(folder / "stillhere.toml")
    with Warehouse.open(settings.warehouse_file) as db:
        for table in NIGHTLY_TABLES:
            db.connection.execute(EARLIER_NIGHTS.format(table=table))
        publish(db, settings)


def play(folder: Path, university: University, nights: list[str]) -> dict[str, Timing]:
    """Successive nights from a Thursday, so that the fourth ends a week."""
    folder.mkdir()
    days = [AS_OF - timedelta(3 - n) for n in range(len(nights))]
    timings = {}
    for night, truth in zip(nights, replay(folder, university, days, "parquet"), strict=True):
        if night == "365th":
            with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                apart.submit(add_a_year_of_scores, folder).result()
        timings[night] = timed(folder, "run", "--as-of", truth.as_of)
        print(f"{night}, {truth.log_rows:,} events: {timings[night]}", file=sys.stderr)
    return timings


def university(folder: Path) -> None:
    tenth = replace(LARGE, students=LARGE.students // 10, modules=LARGE.modules // 10)
    large = play(folder / "whole", LARGE, ["first", "second", "365th", "week's last"])
    small = play(folder / "tenth", tenth, ["first", "second"])
    show(large | {f"a tenth: {night}": timing for night, timing in small.items()})
    for night in small:
        ratio = large[night].seconds / small[night].seconds
        print(f"Ten times the courses costs {ratio:.1f} times the time on the {night} night.")
    growth = large["365th"].seconds / large["second"].seconds
    print(f"The 365th night costs {growth:.2f} times the second.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["oulad", "university"])
    parser.add_argument("--data", type=Path, default=OULAD, help="the folder of OULAD's tables")
    parser.add_argument("--singles", type=int, default=30, help="how many single runs to time")
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it there")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        if options.what == "oulad":
            oulad(work, options.data.absolute(), 30, options.singles)
        else:
            university(work)
