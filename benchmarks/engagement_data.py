"""The data of the engagement benchmarks, read through the pipeline's own sources."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stillhere.flows.config import load_settings
from stillhere.flows.dates import today
from stillhere.flows.ingest import ingest
from stillhere.flows.session import open_run
from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, load
from stillhere.tasks.simulation import AS_OF, DEMO, simulate

DATA = Path(os.environ.get("STILLHERE_SHARED", "../shared")).resolve() / "data"
AFTER_OULAD = date(2015, 7, 1)


def cdnow() -> np.ndarray:
    """x, t_x and T, in weeks."""
    return np.loadtxt(DATA / "cdnow/summary.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)).T


@contextmanager
def oulad() -> Iterator[Context]:
    with TemporaryDirectory() as folder:
        config = Path(folder, "stillhere.toml")
        source = f"[sources.ou]\nkind = 'oulad'\npath = '{DATA / 'oulad'}'\n"
        config.write_text(f"timezone = 'Europe/London'\n{source}")
        with ingested(config, AFTER_OULAD) as ctx:
            yield ctx


@contextmanager
def demo(declare_breaks: bool = True) -> Iterator[Context]:
    with TemporaryDirectory() as folder:
        config = simulate(Path(folder), DEMO, file_format="parquet").config
        if not declare_breaks:
            config.write_text(config.read_text().replace("\nbreaks =", "\n# breaks ="))
        with ingested(config, AS_OF) as ctx:
            yield ctx


def courses(ctx: Context) -> dict[str, Course]:
    """Every course, with all of its clicks."""
    course_ids = ctx.db.query("engagement/modules")["course_id"].sort().to_list()
    return {course.course_id: course for course in load(ctx.db, course_ids, date.max)}


def print_markdown(columns: list[str], rows: Iterable[list[str]]) -> None:
    for row in chain([columns, ["---"] * len(columns)], rows):
        print("|", " | ".join(row), "|", flush=True)
    print()


@contextmanager
def ingested(config: Path, as_of: date) -> Iterator[Context]:
    with open_run(load_settings(config), "benchmark", as_of) as run:
        ingest(run, as_of, today(run.ctx.settings))
        yield run.ctx
