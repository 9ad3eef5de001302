"""Reading the downloads that are new or have changed."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.dates import LANGUAGES, has_instants
from stillhere.tasks.sources.instants import SourceZone
from stillhere.tasks.sources.mapping import DateOrder
from stillhere.tasks.sources.moodle_logs import assumptions
from stillhere.tasks.sources.moodle_logs.columns import LogColumns
from stillhere.tasks.sources.moodle_logs.events import interpret
from stillhere.tasks.sources.moodle_logs.times import read_times
from stillhere.tasks.sources.tabular import find_files, passed_over, short_name
from stillhere.tasks.sources.zones import SITE_ZONE

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_SITE = "1"


class MoodleLogsSource(Source):
    platform: ClassVar[str] = "Moodle"
    priority: ClassVar[int] = 90
    continuous: ClassVar[bool] = False
    replaced_on_upgrade: ClassVar[bool] = True

    path: Annotated[ConfigPath, Bearing.NONE] = Field(
        description="A CSV or xlsx download, a folder or a glob."
    )
    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course of every download, if their names do not give it."
    )
    columns: Annotated[LogColumns, Bearing.FIXED] = Field(
        default=LogColumns(), description="Headers, for a file whose columns were renamed or moved."
    )
    date_order: DateOrder = None
    language: Annotated[str | None, Bearing.ONCE_SET] = Field(
        default=None,
        description="The language of the months' names, such as pl, if they leave it in doubt.",
    )
    timezone: SourceZone = Field(
        default=None,
        description="The time zone of whoever downloads, if it is not the university's.",
    )

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        if language.lower()[:2] not in LANGUAGES or language[2:3].isalpha():
            raise ValueError(f"{language} is not a language; write its two letters, such as pl")
        return language.lower()[:2]

    @property
    def has_moodle_ids(self) -> bool:
        return not self.columns.student_id

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED}

    def read(self, intake: "Intake") -> None:
        intake.misread |= assumptions.misread(intake, self.date_order)
        intake.memory.zone = self.timezone or intake.settings.timezone
        files = find_files(self.path)
        for finding in passed_over(self.path, files):
            intake.report(finding)
        for path in filter(intake.changed, files):
            self._read_file(intake, path, short_name(path, self.path))

    def reinterpret(self, intake: "Intake") -> None:
        old, new = intake.before.zone, intake.memory.zone
        if old and old != new:
            intake.db.execute("history/rezone", source=intake.source, old=old, new=new)

    def _read_file(self, intake: "Intake", path: Path, name: str) -> None:
        rows = self.columns.read(path, intake.name, ["time"]).with_columns(file=pl.lit(name))
        if rows.is_empty():
            intake.report(Finding("download", "warning", f"{name} has no rows.", rows=0))
            return
        site_wide = rows["course_id"].count() > 0
        if not site_wide:
            course_id = self.course_id or assumptions.course_in_name(intake, name)
            rows = rows.with_columns(course_id=pl.lit(course_id))
        events = interpret(rows, by_pseudonym=not self.has_moodle_ids)
        if not events["lms_user_id"].count():
            raise DataError(
                f"{name} has no user ids in a Description column; download it again or, if another "
                'column holds ids or pseudonyms, set columns = { student_id = "its header" } '
                f"under [sources.{intake.name}]."
            )
        if not site_wide:
            self._refuse_other_courses(intake, course_id, events["moodle_course"], name)

        zone = self.timezone or intake.settings.timezone
        clock, lacked_years = read_times(
            rows,
            name,
            intake.settings,
            intake.today,
            order=self.date_order,
            language=self.language,
            timezone=zone,
        )
        self._note_assumptions(intake, rows, clock, lacked_years=lacked_years)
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
            source=intake.source,
            timezone=zone,
            stored_zone=intake.before.zone or zone,
            reread=path in intake.files.reread,
            first_course=events["lms_course_id"].min(),
            last_course=events["lms_course_id"].max(),
        )
        intake.file_rows[name] = events.height
        intake.exclude("in another download", events.height - unseen.height)
        intake.add("events", unseen)
        courses = events.filter(pl.col("problem").is_null()).select("lms_course_id").drop_nulls()
        intake.add(
            "lms_courses", courses.unique().sort(pl.all()).with_columns(code="lms_course_id")
        )

    def _note_assumptions(
        self, intake: "Intake", rows: pl.DataFrame, clock: pl.Series, *, lacked_years: bool
    ) -> None:
        if lacked_years:
            assumptions.note_years(intake, rows["course_id"])
        if not self.date_order:
            assumptions.note_order(intake, rows, clock)
        # Moodle writes the time on the clock, which can be moved to any zone.
        if has_instants(rows.select("time")):
            intake.use("timezone")
            intake.use(SITE_ZONE)

    def _refuse_other_courses(
        self, intake: "Intake", course_id: str, viewed: pl.Series, name: str
    ) -> None:
        seen = intake.memory.downloaded_courses
        # A file that names its own course may show another id, since courses are restored.
        earlier = seen.get(course_id, []) if self.course_id else []
        ids = sorted({*earlier, *viewed.drop_nulls().unique()} - {_SITE})
        if len(ids) > 1:
            raise DataError(
                f"With {name}, the downloads of {course_id} have views of Moodle's courses "
                f"{ids[0]} and {ids[1]} and no Course column; give each course its own download, "
                "under the name that Moodle gives it, with no course_id under "
                f"[sources.{intake.name}]."
            )
        seen[course_id] = ids
