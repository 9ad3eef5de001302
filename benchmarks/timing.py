"""Timing a command in a process of its own, as a scheduler or a person would start it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from stillhere.flows.config import load_settings
from stillhere.tasks.operations.maintenance import integrity


@dataclass
class Timing:
    seconds: float
    # Of the command and all the processes that it starts, with what they share counted in each.
    peak_gib: float
    steps: dict[str, float]


@dataclass
class Project:
    name: str
    command: Path
    folder: Path
    timings: dict[str, Timing] = field(default_factory=dict)

    def time(self, *arguments: object, folder: Path | None = None) -> Timing:
        folder = folder or self.folder
        command, earlier = [str(self.command), *map(str, arguments)], _records(folder)
        os.sync()
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        # `status` exits 1 to say that last night has had no run.
        if process.returncode and arguments[0] != "status":
            raise SystemExit(f"{command} failed.")
        steps = {}
        if records := _records(folder) - earlier:
            steps = json.loads(max(records).read_text())["stage_seconds"]
        timing = Timing(seconds, peak / 2**30, steps | {"start": seconds - sum(steps.values())})
        print(f"{self.name}, {' '.join(command[1:])}: {timing}", file=sys.stderr, flush=True)
        return timing

    def time_a_copy(self, *arguments: object, settings: str = "", keep: bool = False) -> Timing:
        """With any further `settings`. If the copy is kept, it takes the project's place."""
        copy = self.folder.with_name("copy")
        subprocess.run(["cp", "-a", self.folder, copy], check=True)
        if (copy / "warehouse").exists():
            # Or either version would test every block of the copy, as no ordinary night does.
            integrity.note_closed(load_settings(copy / "stillhere.toml"))
        if settings:
            with (copy / "stillhere.toml").open("a") as file:
                file.write(settings)
        timing = self.time(*arguments, folder=copy)
        shutil.rmtree(self.folder if keep else copy)
        if keep:
            copy.rename(self.folder)
        return timing

    def gib(self, part: str) -> float:
        """On disk. A file with two names counts once."""
        files = (path.lstat() for path in (self.folder / part).rglob("*"))
        return sum({status.st_ino: status.st_size for status in files}.values()) / 2**30


def medians(
    projects: list[Project],
    tries: int,
    label: str,
    *arguments: object,
    settings: str = "",
    keep: bool = False,
) -> None:
    """Note each project's median time and highest peak. They take turns, each try on a copy."""
    rounds = [
        [
            project.time_a_copy(*arguments, settings=settings, keep=keep and number == tries - 1)
            for project in projects
        ]
        for number in range(tries)
    ]
    for project, timings in zip(projects, zip(*rounds, strict=True), strict=True):
        middle = sorted(timings, key=lambda timing: timing.seconds)[tries // 2]
        peak = max(timing.peak_gib for timing in timings)
        project.timings[label] = Timing(middle.seconds, peak, middle.steps)


def _records(folder: Path) -> set[Path]:
    return {*folder.glob("runs/*/run.json"), *folder.glob("demo/runs/*/run.json")}
