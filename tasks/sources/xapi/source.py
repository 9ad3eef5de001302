"""Reading the files of statements that are new or have changed."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.activity import Signal, kind_of, plain_name, stage_events
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.tabular import JSON_SUFFIXES, find_files, short_name
from stillhere.tasks.sources.xapi import accounts
from stillhere.tasks.sources.xapi.files import statements
from stillhere.tasks.sources.xapi.statement import PASSIVE_VERBS, VERDICTS, Event, interpret

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

BATCH_ROWS = 50_000
_SCHEMA: dict[str, type[pl.DataType]] = {"row": pl.Int64} | dict.fromkeys(Event._fields, pl.String)
_SCHEMA |= {"object_id": pl.Int64, "staff_only": pl.Boolean, "is_at_home": pl.Boolean}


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
    home_pages: Annotated[list[str] | None, Bearing.WHERE_USED] = Field(
        default=None,
        min_length=1,
        description="The homePage of each system whose accounts are named by students' ids, where "
        "statements have several. A * stands for any text.",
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
        # The last statement may settle whose the first is, so all wait on disk.
        parts: list[Path] = []
        for path in [path for path in found if intake.changed(path, may_grow=True)]:
            for rows in self._batches(intake, path):
                parts.append(intake.scratch / f"{len(parts)}.arrow")
                rows.write_ipc(parts[-1], compression="lz4")
        if not parts:
            return
        whole = pl.scan_ipc(parts, glob=False)
        others = accounts.other_systems(intake, whole, self.home_pages)
        codes = _codes(intake, whole)
        events = (
            _events(intake, pl.scan_ipc(p, glob=False).collect(), others, codes) for p in parts
        )
        stage_events(intake, events)
        if len(voids := whole.drop_nulls("voids").collect(engine="streaming")):
            query = "sources/voided_events"
            intake.add("events", intake.db.query(query, voids=voids, source=intake.source))
        if intake.has_older_rows:
            intake.reread_keys = whole.select("key").drop_nulls().collect(engine="streaming")

    def reinterpret(self, intake: "Intake") -> None:
        if intake.has_older_rows:
            intake.db.execute(
                "history/mend_statements",
                reread=intake.reread_keys,
                source=intake.name,
                passive_verbs=sorted(PASSIVE_VERBS),
                verdicts=sorted(VERDICTS),
            )

    def _batches(self, intake: "Intake", path: Path) -> Iterator[pl.DataFrame]:
        name = short_name(path, self.path)
        events = ((row, *interpret(each, self.course_pattern)) for row, each in statements(path))
        while batch := list(islice(events, BATCH_ROWS)):
            rows = pl.DataFrame(batch, _SCHEMA, orient="row")
            if rows["problem"].count() == BATCH_ROWS:
                raise DataError(
                    f"{name} has {BATCH_ROWS:,} rows on end, from row {rows['row'][0]:,}, that are "
                    "not JSON with an actor and a verb; export it again, or move it away."
                )
            reading = Times(intake, name, "year-first", self.timezone)
            times = reading.seconds(rows.select(occurred_at="time"), rows["row"])
            no_time = pl.lit("neither timestamp nor stored holds a time")
            course = pl.lit(self.course_id, pl.String)
            yield rows.hstack(times).select(
                pl.exclude("time", "label", "problem", "event_name", "lms_course_id", "code"),
                pl.col("lms_course_id").fill_null(course),
                code=pl.when(pl.col("lms_course_id").is_null()).then(course).otherwise("code"),
                file=pl.lit(name),
                problem=pl.coalesce(
                    "problem", pl.when(pl.col("occurred_at").is_null()).then(no_time)
                ),
                event_name=plain_name(pl.col("event_name")),
                kind=kind_of(rows["label"]),
                clicks=1,
            )


def _codes(intake: "Intake", whole: pl.LazyFrame) -> pl.DataFrame:
    """Only some of a course's statements give its code, and tonight's may include none of them."""
    stated = whole.group_by("lms_course_id").agg(pl.min("code", "implied_code"))
    return intake.db.query(
        "sources/statement_codes", stated=stated.collect(engine="streaming"), source=intake.source
    )


def _events(
    intake: "Intake", rows: pl.DataFrame, other_systems: list[str], codes: pl.DataFrame
) -> pl.DataFrame:
    is_foreign = pl.col("home_page").is_in(other_systems)
    reason = pl.coalesce("left_out", pl.when(is_foreign).then(pl.lit("another system's account")))
    rows = rows.filter(pl.col("voids").is_null()).with_columns(left_out=reason)
    for why, count in rows["left_out"].drop_nulls().value_counts().rows():
        intake.exclude(why, count)
    return (
        rows.filter(pl.col("left_out").is_null())
        .drop("voids", "left_out", "home_page", "is_at_home", "code", "implied_code")
        .join(codes, "lms_course_id", "left", maintain_order="left")
    )
