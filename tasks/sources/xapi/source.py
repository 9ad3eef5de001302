"""Reading the files of statements that are new or have changed."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.activity import Signal, kind_of, plain_name, stage_events
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.tabular import JSON_SUFFIXES, find_files, short_name
from stillhere.tasks.sources.xapi.files import statements
from stillhere.tasks.sources.xapi.statement import Event, NotAnEvent, interpret

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

BATCH_ROWS = 200_000
_SCHEMA: dict[str, type[pl.DataType]] = {"row": pl.Int64} | dict.fromkeys(Event._fields, pl.String)
_SCHEMA |= {"object_id": pl.Int64, "staff_only": pl.Boolean}


class XapiSource(Source):
    needs_timezone: ClassVar[bool] = True
    replaced_on_upgrade: ClassVar[bool] = True

    path: Annotated[ConfigPath, Bearing.NONE] = Field(
        description="A JSON or JSON Lines file, a folder or a glob."
    )
    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course of statements that name none."
    )
    course_pattern: Annotated[re.Pattern[str] | None, Bearing.FIXED] = Field(
        default=None,
        description="A regular expression whose one group finds the course's code in the id of a "
        "statement's context activities or object.",
    )
    signal: Annotated[Signal, Bearing.NONE] = "lms"
    timezone: SourceZone = None

    @field_validator("course_pattern")
    @classmethod
    def _has_a_group(cls, pattern: re.Pattern[str]) -> re.Pattern[str]:
        if pattern.groups != 1:
            raise ValueError("it needs one group, as in '/units/([^/]+)'")
        return pattern

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED}

    def read(self, intake: "Intake") -> None:
        found = find_files(self.path, JSON_SUFFIXES)
        files = [path for path in found if intake.changed(path, may_grow=True)]
        voids: list[pl.DataFrame] = []

        def events() -> Iterator[pl.DataFrame]:
            for rows in (rows for path in files for rows in self._batches(intake, path)):
                voids.append(rows.drop_nulls("voids"))
                yield rows.filter(pl.col("voids").is_null()).drop("voids")

        stage_events(intake, events())
        if any(map(len, voids)):
            query = "sources/voided_events"
            intake.add(
                "events", intake.db.query(query, voids=pl.concat(voids), source=intake.source)
            )

    def _batches(self, intake: "Intake", path: Path) -> Iterator[pl.DataFrame]:
        name, events = short_name(path, self.path), self._events(intake, path)
        while batch := list(islice(events, BATCH_ROWS)):
            rows = pl.DataFrame(batch, _SCHEMA, orient="row")
            reading = Times(intake, name, "year-first", self.timezone)
            times = reading.seconds(rows.select(occurred_at="time"), rows["row"])
            no_time = pl.lit("neither timestamp nor stored holds a time")
            yield rows.hstack(times).select(
                pl.exclude("time", "label", "problem", "event_name", "lms_course_id", "code"),
                pl.col("lms_course_id", "code").fill_null(pl.lit(self.course_id, pl.String)),
                file=pl.lit(name),
                problem=pl.coalesce(
                    "problem", pl.when(pl.col("occurred_at").is_null()).then(no_time)
                ),
                event_name=plain_name(pl.col("event_name")),
                kind=kind_of(pl.col("label")),
                clicks=1,
            )

    def _events(self, intake: "Intake", path: Path) -> Iterator[tuple]:
        for row, statement in statements(path):
            try:
                yield row, *interpret(statement, self.course_pattern)
            except NotAnEvent as reason:
                intake.exclude(str(reason), 1)
