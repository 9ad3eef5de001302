"""Each reader's time to read, validate and store a simulated export, beside DuckDB's bare load.

Moodle's tables and Canvas are also stored by release 0.2.0, and go on to the core tables and to a
next night with one more day. Each measurement has a process of its own.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from benchmarks import ingest_exports, release
from benchmarks.ingest_exports import EXPORTS

TODAY = date(2024, 6, 20)
BARE, STORED = "DuckDB's bare load", "Read, validated and stored"

# Seconds, CPU seconds, and the process's peak memory in GiB by the end, under each step's name.
Steps = dict[str, tuple[float, float, float]]


@contextmanager
def timed(name: str, steps: Steps) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    steps[name] = (time.perf_counter() - wall, time.process_time() - cpu, peak)


def write(folder: Path, reader: str, rows: str) -> Steps:
    ingest_exports.write(EXPORTS[reader], folder, int(rows))
    return {}


def bare_load(folder: Path, reader: str) -> Steps:
    from stillhere.tasks.warehouse.connections import DEFAULT_MEMORY_LIMIT

    steps: Steps = {}
    export, config = EXPORTS[reader], {"memory_limit": DEFAULT_MEMORY_LIMIT}
    with (
        TemporaryDirectory(dir=folder) as scratch,
        timed(BARE, steps),
        duckdb.connect(Path(scratch, "bare.duckdb"), config=config) as db,
    ):
        db.execute("SET enable_progress_bar = false")
        files = str(folder / "exports" / export.files)
        db.execute(f"CREATE TABLE log AS FROM {export.bare_load}", [files])
    return steps


def night(folder: Path, until: str) -> Steps:
    """The steps of ``ingest.load``, taken one at a time, by whichever version is installed."""
    import great_expectations  # noqa: F401  Its import costs the same for any number of rows.

    from stillhere.flows.config import load_settings
    from stillhere.tasks.context import Context
    from stillhere.tasks.core.build import build
    from stillhere.tasks.core.load import validate
    from stillhere.tasks.ingest import history
    from stillhere.tasks.ingest.staging import staging
    from stillhere.tasks.warehouse import Warehouse

    steps: Steps = {}
    settings = load_settings(folder / "stillhere.toml")
    with Warehouse.open(settings.warehouse_file) as db:
        ctx = Context(db, settings)
        with timed(STORED, steps), staging(ctx, TODAY, folder / "scratch") as staged:
            staged.read("lms")
            validate(staged, TODAY)
            with db.transaction():
                arrivals = history.store(staged, TODAY)
            db.connection.execute("CHECKPOINT")
        if db.has_rows("quarantine"):
            raise SystemExit(f"Rows of {folder} were not understood.")
        if until == "core":
            with timed("Then the core tables", steps), db.transaction():
                build(ctx, arrivals)
    return steps


def apart(*arguments: object, python: Path | None = None) -> Steps:
    """Call one of the functions above in a new process."""
    command = [python or sys.executable, "-m", "benchmarks.ingest", "--call", *map(str, arguments)]
    environment = os.environ | ({"PYTHONPATH": ""} if python else {})
    os.sync()
    done = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True)
    return json.loads(done.stdout)


def first_night(folder: Path, until: str, python: Path | None = None) -> Steps:
    shutil.rmtree(folder / "warehouse", ignore_errors=True)
    return apart("night", folder, until, python=python)


@contextmanager
def one_day_later(folder: Path) -> Iterator[None]:
    sizes = {}
    try:
        for new in filter(Path.is_file, (folder / "next").rglob("*")):
            path = folder / "exports" / new.relative_to(folder / "next")
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                sizes[path] = file.tell()
                file.write(new.read_bytes())
        yield
    finally:
        for path, size in sizes.items():
            os.truncate(path, size) if size else path.unlink()


def one_try(folder: Path, reader: str, *, with_release: bool) -> Steps:
    goes_on = (folder / "next").exists()
    steps = apart("bare_load", folder, reader) | first_night(folder, "core" if goes_on else "store")
    if goes_on:
        with one_day_later(folder):
            steps["The next night's rows"] = apart("night", folder, "store")[STORED]
    if goes_on and with_release:
        python = release.command().with_name("python")
        steps["Stored by release 0.2.0"] = first_night(folder, "store", python)[STORED]
    shutil.rmtree(folder / "warehouse")
    return steps


def measure(reader: str, work: Path, options: argparse.Namespace) -> None:
    rows = min(options.rows, EXPORTS[reader].most_rows or options.rows)
    folder = work / f"{reader}-{rows}"
    if not (folder / "stillhere.toml").exists():
        apart("write", folder, reader, rows)
    tries = defaultdict(list)
    for _ in range(options.tries):
        for name, step in one_try(folder, reader, with_release=not options.no_release).items():
            tries[name].append(step)
    medians = {name: list(map(median, zip(*steps, strict=True))) for name, steps in tries.items()}
    bare_wall, bare_cpu, _ = medians[BARE]
    for name, (wall, cpu, peak) in medians.items():
        print(
            f"| {reader} | {rows:,} | {name} | {wall:.1f} ({cpu:.1f}) "
            f"| {wall / bare_wall:.2f} ({cpu / bare_cpu:.2f}) | {peak:.1f} |",
            flush=True,
        )
    if not options.keep:
        shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"any of {', '.join(EXPORTS)}; by default, all")
    parser.add_argument("--rows", type=int, default=50_000_000, help="rows in each export")
    parser.add_argument("--tries", type=int, default=3, help="tries to take the median of")
    parser.add_argument("--keep", type=Path, help="keep the exports in this folder, or reuse them")
    parser.add_argument("--no-release", action="store_true", help="leave release 0.2.0 out")
    parser.add_argument("--call", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.call:
        function, folder, *rest = options.call
        print(json.dumps(globals()[function](Path(folder), *rest)))
        return
    if unknown := set(options.readers) - EXPORTS.keys():
        parser.error(f"there is no reader {min(unknown)}")
    print("| Reader | Rows | Step | Seconds (CPU) | Times the bare load (CPU) | Peak, GiB |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    with TemporaryDirectory() as scratch:
        for reader in options.readers or EXPORTS:
            measure(reader, (options.keep or Path(scratch)).absolute(), options)


if __name__ == "__main__":
    main()
