"""Reading the downloads that are new or have changed."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from zoneinfo import available_timezones

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Source
from stillhere.tasks.sources.dates import LANGUAGES
from stillhere.tasks.sources.mapping import DateOrder
from stillhere.tasks.sources.moodle_logs.columns import LogColumns
from stillhere.tasks.sources.moodle_logs.events import interpret
from stillhere.tasks.sources.moodle_logs.times import read_times
from stillhere.tasks.sources.tabular import find_files, short_name

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_SITE = "1"


class MoodleLogsSource(Source):
    platform: ClassVar[str] = "Moodle"
    priority: ClassVar[int] = 90
    continuous: ClassVar[bool] = False

    path: ConfigPath = Field(description="A CSV or xlsx download, a folder or a glob.")
    course_id: str | None = Field(
        default=None, description="The course, unless the download is site-wide."
    )
    columns: LogColumns = Field(
        default=LogColumns(), description="Headers, for a file whose columns were renamed or moved."
    )
    date_order: DateOrder = None
    language: str | None = Field(
        default=None,
        description="The language of the months' names, such as pl, if they leave it in doubt.",
    )
    timezone: str | None = Field(
        default=None,
        description="The time zone of whoever downloads, if it is not the university's.",
    )

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        if language.lower()[:2] not in LANGUAGES or language[2:3].isalpha():
            raise ValueError(f"{language} is not a language; write its two letters, such as pl")
        return language.lower()[:2]

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name not in available_timezones():
            raise ValueError(f"{name} is not a time zone; write one like Pacific/Auckland")
        return name

    @property
    def has_moodle_ids(self) -> bool:
        return not self.columns.student_id

    def read(self, intake: "Intake") -> None:
        self._refuse_another_reading(intake)
        changed = [path for path in find_files(self.path) if intake.changed(path)]
        intake.start_afresh_if_possible()
        for path in changed:
            self._read_file(intake, path, short_name(path, self.path))

    def _read_file(self, intake: "Intake", path: Path, name: str) -> None:
        rows = self.columns.read(path, intake.name, ["time"]).with_columns(file=pl.lit(name))
        if rows.is_empty():
            intake.report(Finding("download", "warning", f"{name} has no rows.", rows=0))
            return
        site_wide = rows["course_id"].count() > 0
        if not site_wide:
            if not self.course_id:
                raise SettingsError(
                    f"{name} names no course; set course_id under [sources.{intake.name}]."
                )
            rows = rows.with_columns(course_id=pl.lit(self.course_id))
        events = interpret(rows, by_pseudonym=not self.has_moodle_ids)
        if not events["lms_user_id"].count():
            raise DataError(
                f"{name} has no user ids in a Description column; download it again or, if another "
                'column holds ids or pseudonyms, set columns = { student_id = "its header" } '
                f"under [sources.{intake.name}]."
            )
        if not site_wide:
            self._refuse_other_courses(intake, events["moodle_course"], name)

        zone = self.timezone or intake.settings.timezone
        clock = read_times(
            rows,
            name,
            intake.settings,
            intake.today,
            order=self.date_order,
            language=self.language,
            timezone=zone,
        )
        events = events.drop("moodle_course").with_columns(
            intake.hash_ids(events["lms_user_id"]),
            clock=clock,
            problem=pl.coalesce(
                "problem",
                pl.when(clock.is_null()).then(pl.lit("the time cannot be read, or does not exist")),
                pl.when(clock.dt.date() > intake.today + timedelta(days=1)).then(
                    pl.lit("the time is in the future")
                ),
            ),
        )
        unseen = intake.db.query(
            "sources/logs_report_events",
            report=events,
            source=intake.name,
            timezone=zone,
            reread=path in intake.reread,
            afresh=intake.replaces_history,
        )
        intake.file_rows[name] = events.height
        intake.exclude("in another download", events.height - unseen.height)
        intake.add("events", unseen)
        courses = events.filter(pl.col("problem").is_null()).select("lms_course_id").drop_nulls()
        intake.add(
            "lms_courses", courses.unique().sort(pl.all()).with_columns(code="lms_course_id")
        )

    def _refuse_another_reading(self, intake: "Intake") -> None:
        """Rows read in a new way would be stored beside those that they were meant to replace."""
        now = {
            "timezone": self.timezone and [self.timezone, intake.settings.timezone],
            "columns.student_id": bool(self.columns.student_id),
        } | ({"date_order": self.date_order} if self.date_order else {})
        for key, value in now.items():
            if intake.state.setdefault(key, value) != value:
                raise SettingsError(
                    f"The stored rows of source {intake.name} were read with another {key}; put "
                    f"it back, or move {intake.settings.warehouse_dir} away to load them afresh."
                )

    def _refuse_other_courses(self, intake: "Intake", viewed: pl.Series, name: str) -> None:
        seen = intake.state.setdefault("moodle_courses", {})
        ids = sorted({*seen.get(self.course_id, []), *viewed.drop_nulls().unique()} - {_SITE})
        if len(ids) > 1:
            raise DataError(
                f"With {name}, source {intake.name} has views of Moodle's courses {ids[0]} and "
                f"{ids[1]} and no Course column; give each course its own download and source."
            )
        seen[self.course_id] = ids
