"""Two plain tables, such as a data engineer would make of any platform."""

from pathlib import Path

import polars as pl

from stillhere.tasks.simulation.clock import TIMEZONE
from stillhere.tasks.simulation.events import IP_ADDRESS
from stillhere.tasks.simulation.platforms.facts import named, work_versions
from stillhere.tasks.simulation.site import MARKER, private
from stillhere.tasks.simulation.world import World

SOURCES = """\
[sources.clicks]
kind = "events"
path = "exports/plain/events.csv"

[sources.work]
kind = "coursework"
path = "exports/plain/coursework.csv"
"""


def write(folder: Path, world: World, log: pl.DataFrame, day: int) -> None:
    named(world, log).select(
        *("student_id", "course_id", private("name")),
        time=_local("at"),
        kind="kind",
        item="cm",
        ip=pl.lit(IP_ADDRESS),
    ).write_csv(folder / "events.csv")
    work = named(world, work_versions(world, day))
    work.select(
        *("student_id", "course_id", private("feedback")),
        assessment=pl.format(f"{{}} {MARKER} {{}}", "tool", "cm"),
        due=_local(pl.col("due_at").last().over("work")),
        submitted=_local("submitted_at"),
        mark="mark",
        out_of="full_marks",
        released=_local("marked_at"),
    ).unique(maintain_order=True).write_csv(folder / "coursework.csv")


def _local(seconds: str | pl.Expr) -> pl.Expr:
    clock = pl.from_epoch(seconds).dt.replace_time_zone("UTC").dt.convert_time_zone(TIMEZONE)
    return clock.dt.strftime("%d/%m/%Y %H:%M:%S")
