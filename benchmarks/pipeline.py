"""Whole nights beside release 0.2.0, each in a process of its own as a scheduler would start it.

`demo` and `oulad` also compare the rows that the two versions publish. `oulad` is a first night,
ordinary ones, those after a routine change, and a term's weekly backfill, on the real data.
`university` plays successive nights of a simulated university, the last with three years of scores.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import release, same_rows
from stillhere.tasks.simulation import AS_OF, LARGE, replay

OULAD = Path(os.environ.get("STILLHERE_SHARED", Path(__file__).parents[2] / "shared"), "data/oulad")
OULAD_NIGHT = date(2014, 11, 18)
# The last day of each week of 2014J, until its longest course ends.
OULAD_WEEKS = ("--from", "2014-10-07", "--to", "2015-06-23", "--every", 7)
YEARS = 3
# The two courses of 2013B are announced on the second night, and are due on the third.
RETENTION = "[retention]\nkeep_days = 400\nnotice_days = 1\n"
# What each of the third nights adds to the settings.
CHANGES = {
    "Ordinary": "",
    "New term": "[terms.2015B]\nstart = 2015-02-01\nend = 2015-09-29\n",
    "Deletion": RETENTION,
}
TRIES = 3
# The stages that are shown, by the steps that either version has. Any other is ingest.
STAGES = {
    "Starting and stopping": "start",
    "Reading, validation and core tables": "",
    "Grid": "grid,grid choices",
    "Features": "freshness,cohort,rfd features,features,dates ahead",
    "Engagement": "priors,engagement,intervals,rolling starts",
    "Withdrawal": "withdrawal,course health",
    "Pass or fail, and deadlines": "risk,deadlines",
    "Returning": "returns",
    "Outreach and publishing": "scores,summary,outreach,facts,publish",
    "Report": "report",
}


@dataclass
class Timing:
    seconds: float
    peak_gib: float
    steps: dict[str, float]

    def of(self, stage: str) -> float:
        named = {step: name for name, steps in STAGES.items() for step in steps.split(",")}
        return sum(s for step, s in self.steps.items() if named.get(step, named[""]) == stage)


@dataclass
class Project:
    name: str
    command: Path
    folder: Path
    timings: dict[str, Timing] = field(default_factory=dict)

    def time(self, label: str, *arguments: object) -> None:
        command = [str(self.command), *map(str, arguments)]
        os.sync()
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{command} failed.")
        steps = json.loads(max(self.folder.rglob("runs/*/run.json")).read_text())["stage_seconds"]
        timing = Timing(seconds, peak / 2**30, steps | {"start": seconds - sum(steps.values())})
        self.timings[label] = timing
        print(f"{self.name}, {label}: {timing}", file=sys.stderr, flush=True)

    def gib(self, part: str) -> float:
        """On disk. A file with two names counts once."""
        files = (path.lstat() for path in (self.folder / part).rglob("*"))
        return sum({status.st_ino: status.st_size for status in files}.values()) / 2**30


def projects(folder: Path, released: Path) -> tuple[Project, Project]:
    old = Project("0.2.0", released, folder / "release")
    new = Project("now", Path(sys.executable).with_name("stillhere"), folder / "now")
    for project in (old, new):
        project.folder.mkdir()
    return old, new


def show(old: Project, new: Project) -> None:
    columns = {
        f"{label}, {project.name}": project.timings[label]
        for label in new.timings
        for project in (old, new)
        if label in project.timings
    }
    rows = [["Seconds", *columns], ["---", *["---:"] * len(columns)]]
    rows += [[stage, *(f"{t.of(stage):.1f}" for t in columns.values())] for stage in STAGES]
    rows.append(["**All**", *(f"**{t.seconds:.1f}**" for t in columns.values())])
    rows.append(["Peak memory, GiB", *(f"{t.peak_gib:.1f}" for t in columns.values())])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), end="\n\n")
    for label, timing in old.timings.items():
        print(f"{label}: {new.timings[label].seconds / timing.seconds:.2f} of the release's time.")


def demo(old: Project, new: Project) -> None:
    for project in (old, new):
        project.time("Demo", "demo")
    show(old, new)
    same_rows.show(old.folder / "demo", new.folder / "demo")


def oulad(old: Project, new: Project) -> None:
    settings = f'[sources.ou]\nkind = "oulad"\npath = "{OULAD.absolute()}"\n'
    for night, label in enumerate(["First night", "Second"]):
        for project in (old, new):
            (project.folder / "stillhere.toml").write_text(settings + RETENTION * night)
            project.time(label, "run", "--as-of", OULAD_NIGHT + timedelta(night))
    for label, change in CHANGES.items():
        for project in (old, new):
            # The release takes a minute over each change, which one try shows well enough.
            tries = 1 if change and project is old else TRIES
            timings = [_third_night(project, label, settings + change) for _ in range(tries)]
            project.timings[label] = sorted(timings, key=lambda each: each.seconds)[tries // 2]
    for project in (old, new):
        (project.folder / "stillhere.toml").write_text(settings)
        project.time("Weekly backfill", "backfill", *OULAD_WEEKS)
    show(old, new)
    for label in list(CHANGES)[1:]:
        for project in (old, new):
            cost = project.timings[label].seconds / project.timings["Ordinary"].seconds
            print(f"{label}, {project.name}: {cost:.2f} ordinary nights.")
    same_rows.show(old.folder, new.folder)


def _third_night(project: Project, label: str, settings: str) -> Timing:
    """On a copy, which keeps its links."""
    copy = replace(project, folder=project.folder.with_name("copy"), timings={})
    subprocess.run(["cp", "-a", project.folder, copy.folder], check=True)
    (copy.folder / "stillhere.toml").write_text(settings)
    copy.time(label, "run", "--as-of", OULAD_NIGHT + timedelta(2))
    shutil.rmtree(copy.folder)
    return copy.timings[label]


def university(old: Project, new: Project) -> None:
    """From a Wednesday. The third night trains a new model, and the fifth ends a week."""
    site, later = new.folder.with_name("site"), f"After {YEARS} years"
    labels = ["First night", "Second", f"{later}, training", later, f"{later}, a week's last"]
    days = [AS_OF - timedelta(4 - n) for n in range(len(labels))]
    nights = zip(labels, replay(site, LARGE, days, "parquet"), strict=True)
    for night, (label, truth) in enumerate(nights):
        if night == 2:
            before = {part: new.gib(part) for part in ("warehouse", "published")}
            add_history = ["-m", "benchmarks.history", new.folder, "--years", str(YEARS)]
            subprocess.run([sys.executable, *add_history], check=True)
        for project in (new, old) if night < 2 else (new,):
            if night == 0:
                shutil.copy(truth.config, project.folder)
                (project.folder / "exports").symlink_to(site / "exports")
            project.time(label, "run", "--as-of", truth.as_of)
    show(old, new)
    growth = new.timings[later].seconds / new.timings["Second"].seconds
    print(f"{later} a night costs {growth:.2f} times the second.")
    for part, start in before.items():
        yearly = (new.gib(part) - start) / YEARS
        print(f"{part}/ had {start:.2f} GiB, and a year of scores adds {yearly:.2f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["demo", "oulad", "university"])
    parser.add_argument("--release", type=Path, help="the release's command, if it is installed")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        work = (options.keep or Path(scratch)).absolute()
        work.mkdir(exist_ok=True)
        both = projects(work, options.release or release.command())
        {"demo": demo, "oulad": oulad, "university": university}[options.what](*both)
