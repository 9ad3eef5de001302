"""Whole commands beside release 0.2.0, each the median of three tries.

`oulad` has a first night, ordinary ones, those after a routine change, two backfills and
`evaluate`, on the real data. `university` plays successive nights of a simulated university, the
last with three years of scores.
"""

import argparse
import os
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import release
from benchmarks.engagement_data import print_markdown
from benchmarks.timing import Project, Timing, medians
from stillhere.tasks.simulation import AS_OF, LARGE, replay

OULAD = Path(os.environ.get("STILLHERE_SHARED", Path(__file__).parents[2] / "shared"), "data/oulad")
OULAD_NIGHT = date(2014, 11, 18)
# The last day of each week of 2014J, until its longest course ends.
OULAD_WEEKS = ("--from", "2014-10-07", "--to", "2015-06-23", "--every", 7)
OULAD_DAYS = ("--from", "2015-01-05", "--to", "2015-02-01")
YEARS = 3
# The two courses of 2013B are announced on the second night, and are due on the third.
RETENTION = "[retention]\nkeep_days = 400\nnotice_days = 1\n"
# What each of the third nights adds to the settings.
CHANGES = {
    "Ordinary": "",
    "New term": "[terms.2015B]\nstart = 2015-02-01\nend = 2015-09-29\n",
    "Deletion": RETENTION,
}
# The stages that are shown, by the steps that either version has. Any other is ingest.
STAGES = {
    "Starting and stopping": "start",
    "Reading, validation and core tables": "",
    "Grid": "grid,grid choices",
    "Features": "freshness,cohort,rfd features,features,dates ahead",
    "Engagement": "priors,engagement,draws,intervals,rolling starts",
    "Withdrawal and course health": "withdrawal,course counts,course health",
    "Pass or fail, and deadlines": "risk,deadlines",
    "Returning": "returns",
    "Lists and publishing": "scores,summary,outreach,sent messages,messages,facts,publish",
    "Report": "report",
}


def seconds_in(stage: str, timing: Timing) -> float:
    named = {step: name for name, steps in STAGES.items() for step in steps.split(",")}
    return sum(s for step, s in timing.steps.items() if named.get(step, named[""]) == stage)


def projects(folder: Path, released: Path) -> tuple[Project, Project]:
    old = Project("0.2.0", released, folder / "release")
    new = Project("now", Path(sys.executable).with_name("stillhere"), folder / "now")
    for project in (old, new):
        project.folder.mkdir()
    return old, new


def show(old: Project, new: Project) -> None:
    timings, before = new.timings.values(), [old.timings.get(label) for label in new.timings]
    shares = [was and now.seconds / was.seconds for was, now in zip(before, timings, strict=True)]
    rows = [[stage, *(f"{seconds_in(stage, t):.1f}" for t in timings)] for stage in STAGES]
    rows += [
        ["**All**", *(f"**{t.seconds:.1f}**" for t in timings)],
        ["Release 0.2.0", *(f"{t.seconds:.1f}" if t else "" for t in before)],
        ["Share of the release's time", *(f"{share:.2f}" if share else "" for share in shares)],
        ["Peak memory, GiB", *(f"{t.peak_gib:.1f}" for t in timings)],
    ]
    print_markdown(["Seconds", *new.timings], rows)


def demo(old: Project, new: Project, tries: int) -> None:
    medians([old, new], tries, "Demo", "demo", keep=True)
    show(old, new)


def oulad(old: Project, new: Project, tries: int) -> None:
    both = [old, new]
    for project in both:
        source = f'[sources.ou]\nkind = "oulad"\npath = "{OULAD.absolute()}"\n'
        (project.folder / "stillhere.toml").write_text(source)
    medians(both, tries, "First night", "run", "--as-of", OULAD_NIGHT, keep=True)
    medians(both, tries, "Weekly backfill", "backfill", *OULAD_WEEKS)
    medians(both, tries, "Daily backfill", "backfill", *OULAD_DAYS)
    medians(both, tries, "Evaluate", "evaluate")
    for project in both:
        plain = (project.folder / "stillhere.toml").read_text()
        project.time_a_copy(
            "run", "--as-of", OULAD_NIGHT + timedelta(1), settings=RETENTION, keep=True
        )
        (project.folder / "stillhere.toml").write_text(plain)
    for label, change in CHANGES.items():
        medians(both, tries, label, "run", "--as-of", OULAD_NIGHT + timedelta(2), settings=change)
    show(old, new)


def university(old: Project, new: Project, tries: int) -> None:
    """From a Wednesday. The third night trains a new model, and the fifth ends a week."""
    site, later = new.folder.with_name("site"), f"After {YEARS} years"
    labels = ["First night", "Second", f"{later}, training", later, f"{later}, a week's last"]
    days = [AS_OF - timedelta(4 - n) for n in range(len(labels))]
    nights = zip(labels, replay(site, LARGE, days, "parquet"), strict=True)
    for night, (label, truth) in enumerate(nights):
        for project in (old, new) if night == 0 else ():
            shutil.copy(truth.config, project.folder)
            (project.folder / "exports").symlink_to(site / "exports")
        if night == 2:
            before = {part: new.gib(part) for part in ("warehouse", "published")}
            add_history = ["-m", "benchmarks.history", new.folder, "--years", str(YEARS)]
            subprocess.run([sys.executable, *add_history], check=True)
        if night < 2:
            medians([old, new], tries, label, "run", "--as-of", truth.as_of, keep=True)
        else:
            # By now a copy would take 20 GB more.
            new.timings[label] = new.time("run", "--as-of", truth.as_of)
    show(old, new)
    for part, start in before.items():
        yearly = (new.gib(part) - start) / YEARS
        print(f"{part}/ had {start:.2f} GiB, and a year of scores adds {yearly:.2f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["demo", "oulad", "university"])
    parser.add_argument("--tries", type=int, default=3)
    parser.add_argument("--release", type=Path, help="the release's command, if it is installed")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        work = (options.keep or Path(scratch)).absolute()
        work.mkdir(exist_ok=True)
        both = projects(work, options.release or release.command())
        {"demo": demo, "oulad": oulad, "university": university}[options.what](*both, options.tries)
