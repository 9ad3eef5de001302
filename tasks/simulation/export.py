"""Write a simulated university's exports as they stood on a day, and say what is true of them."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow.parquet as pq

from stillhere.tasks.simulation.attendance import swipes
from stillhere.tasks.simulation.careers import awards, draw_careers, term_extract
from stillhere.tasks.simulation.clock import NEVER, day_date, day_number
from stillhere.tasks.simulation.config import config_text
from stillhere.tasks.simulation.events import log_table
from stillhere.tasks.simulation.gradebook import gradebook_tables
from stillhere.tasks.simulation.log import daily_logs
from stillhere.tasks.simulation.registrars import extract, extract_days
from stillhere.tasks.simulation.site import site_tables
from stillhere.tasks.simulation.university import AS_OF, DEMO, University
from stillhere.tasks.simulation.world import World

FileFormat = Literal["csv", "parquet"]

CONFIG, EXPORTS = "stillhere.toml", "exports"
LOG = "mdl_logstore_standard_log"
BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Truth:
    """What a pipeline should find in the exports, and what it can only estimate.

    `clicks` has course_id, student_id, date and clicks: the exported log rows that count, from
    the week before day 0. `enrolments` has one row per course and student, to the end of the last
    term whatever the date of the exports:

    - account: ordinary, none, blank, repeated or deleted. Once an idnumber is blank or deleted,
      the exports cannot match that student's clicks to the registrar's records.
    - on_moodle: whether the course is.
    - enrolled_on, withdrawn_on (even where the registrar omits it), and left_on, the first day of
      a silence that never ends.
    - grade, and outcome: passed, failed, withdrawn, refunded, vanished or unknown.
    - prefers_lectures: whether they come to nearly every lecture and rarely click.

    With earlier years, `careers` has one row per student and term, up to the term after the last.
    """

    config: Path
    as_of: date
    log_rows: int
    clicks: pl.DataFrame
    enrolments: pl.DataFrame
    careers: pl.DataFrame | None = None


def simulate(
    folder: Path,
    university: University = DEMO,
    as_of: date = AS_OF,
    file_format: FileFormat = "csv",
) -> Truth:
    """Write stillhere.toml, and replace exports/ with the state at the end of the as-of date."""
    exports = _Exports(folder, university, file_format)
    _write_batches(_batches(exports.log_until(as_of)), exports.moodle / f"{LOG}.{file_format}")
    return exports.write_tables(as_of)


def replay(
    folder: Path, university: University, days: Iterable[date], file_format: FileFormat = "csv"
) -> Iterator[Truth]:
    """Like `simulate` for each of the days in turn, but writing only the log rows that are new.

    The log is a folder with one file per day, which never changes once it is written.
    """
    exports = _Exports(folder, university, file_format)
    (exports.moodle / LOG).mkdir()
    for as_of in days:
        for day, log in exports.log_until(as_of):
            _write(log_table(log), exports.moodle / LOG / f"{day}.{file_format}")
        yield exports.write_tables(as_of)


class _Exports:
    """A folder of exports that moves forward in time."""

    def __init__(self, folder: Path, university: University, file_format: FileFormat) -> None:
        self.world = World.draw(university)
        self.careers = draw_careers(self.world) if university.earlier_years else None
        self.file_format = file_format
        self.config = folder / CONFIG
        self.moodle = folder / EXPORTS / "moodle"
        self.records = folder / EXPORTS / university.registrar
        self.logs = daily_logs(self.world)
        self.day = self.world.first_day - 1
        self.log_rows = 0
        self.clicks: list[pl.DataFrame] = []
        folder.mkdir(parents=True, exist_ok=True)
        self.config.write_text(config_text(university, file_format), encoding="utf-8")
        for source in (self.moodle, self.records):
            if source.exists():
                shutil.rmtree(source)
            source.mkdir(parents=True)

    def log_until(self, as_of: date) -> Iterator[tuple[date, pl.DataFrame]]:
        """The days not yet exported, each with the events that reach the log on it."""
        if day_number(as_of) <= self.day:
            raise ValueError(f"The exports' next date must be after {day_date(self.day)}.")
        while self.day < day_number(as_of):
            self.day, log = next(self.logs)
            self.log_rows += log.height
            counted = log.select("enrolment", pl.col("day").cast(pl.Int32)).drop_nulls()
            self.clicks.append(counted.group_by("enrolment", "day").len("clicks"))
            yield day_date(self.day), log

    def write_tables(self, as_of: date) -> Truth:
        """Write all but the log."""
        world, day = self.world, day_number(as_of)
        site = {name: table.lazy() for name, table in site_tables(world, day).items()}
        for name, table in (site | gradebook_tables(world, day)).items():
            _write(table, self.moodle / f"mdl_{name}.{self.file_format}")
        for extract_day, starts in extract_days(world).items():
            path = self.records / f"{self.records.name}_{day_date(extract_day)}.{self.file_format}"
            if extract_day <= day and not path.exists():
                _write(extract(world, extract_day, starts), path)
        if world.university.lecture_goers:
            _write(swipes(world, day), self.moodle.with_name(f"swipes.{self.file_format}"))
        if self.careers is not None:
            for name, rows in {"terms": term_extract, "degrees": awards}.items():
                _write(rows(self.careers, day), self.moodle.with_name(f"{name}.{self.file_format}"))
        clicks = self._clicks()
        return Truth(self.config, as_of, self.log_rows, clicks, self._enrolments(), self.careers)

    def _clicks(self) -> pl.DataFrame:
        # A day's late rows were counted with the next day's.
        totals = pl.concat(self.clicks).group_by("enrolment", "day").sum().sort("enrolment", "day")
        return self.world.enrolments.select("course_id", "student_id")[
            totals["enrolment"]
        ].with_columns(date=totals["day"].cast(pl.Date), clicks=totals["clicks"].cast(pl.Int32))

    def _enrolments(self) -> pl.DataFrame:
        days = pl.col("enrolled_on", "left_on", "withdrawn_on")
        return self.world.enrolments.select(
            *("course_id", "student_id", "account"),
            pl.col("course").is_not_null().alias("on_moodle"),
            pl.when(days != NEVER).then(days).cast(pl.Date).name.keep(),
            *("grade", "outcome", "prefers_lectures"),
        )


def _batches(logs: Iterator[tuple[date, pl.DataFrame]]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    rows = 0
    for _, log in logs:
        if rows >= BATCH_ROWS:
            yield log_table(pl.concat(waiting, rechunk=True))
            waiting, rows = [], 0
        waiting.append(log)
        rows += log.height
    yield log_table(pl.concat(waiting, rechunk=True))


def _write_batches(batches: Iterator[pl.DataFrame], path: Path) -> None:
    first = next(batches)
    if path.suffix == ".csv":
        with path.open("wb") as file:
            first.write_csv(file)
            for batch in batches:
                batch.write_csv(file, include_header=False)
    else:
        with pq.ParquetWriter(path, first.to_arrow().schema, compression="zstd") as writer:
            for batch in chain([first], batches):
                writer.write_table(batch.to_arrow())


def _write(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    if path.suffix == ".csv":
        table.lazy().sink_csv(path)
    else:
        table.lazy().sink_parquet(path)
