"""Whole nights, by stage, each in a process of its own as a scheduler would start it.

`oulad` is a first run and a backfill on the real data. `university` plays successive nights of a
simulated university, and of one with a tenth of its courses.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from stillhere.tasks.runs import journal
from stillhere.tasks.settings import load_settings
from stillhere.tasks.simulation import AS_OF, LARGE, University, replay

OULAD = Path(__file__).parents[2] / "shared" / "data" / "oulad"
OULAD_NIGHT = date(2014, 11, 18)


@dataclass
class Timing:
    seconds: float
    peak_gib: float
    stages: dict[str, float]


def timed(folder: Path, *arguments: object) -> Timing:
    command = [str(Path(sys.executable).with_name("stillhere")), *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{command} failed.")
    stages = journal.read(load_settings(folder / "stillhere.toml"))[-1].stage_seconds
    stages = {"start and stop": seconds - sum(stages.values())} | stages
    return Timing(seconds, usage.ru_maxrss / 2**20, stages)


def show(timings: dict[str, Timing]) -> None:
    stages = dict.fromkeys(stage for timing in timings.values() for stage in timing.stages)
    rows = [["Stage", *timings], ["---", *["---:"] * len(timings)]]
    rows += [[s, *(f"{t.stages.get(s, 0):.1f}" for t in timings.values())] for s in stages]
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


def nights_of(folder: Path, university: University, nights: int) -> list[Timing]:
    folder.mkdir()
    days = [AS_OF - timedelta(n) for n in reversed(range(nights))]
    timings = []
    for truth in replay(folder, university, days, "parquet"):
        timings.append(timed(folder, "run", "--as-of", truth.as_of))
        print(f"{truth.as_of}, {truth.log_rows:,} events: {timings[-1]}", file=sys.stderr)
    return timings


def university(folder: Path) -> None:
    tenth = replace(LARGE, students=LARGE.students // 10, modules=LARGE.modules // 10)
    small, large = nights_of(folder / "tenth", tenth, 3), nights_of(folder / "whole", LARGE, 3)
    show(
        {
            "751 courses: first night": large[0],
            "ordinary night": large[1],
            "last night of a week": large[2],
            "75 courses: first night": small[0],
            "its ordinary night": small[1],
        }
    )
    for place, night in enumerate(["first", "ordinary"]):
        ratio = large[place].seconds / small[place].seconds
        print(f"Ten times the courses costs {ratio:.1f} times the time on the {night} night.")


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
