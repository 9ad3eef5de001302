"""From Canvas's tables to staged rows: the log first, then what the other tables say."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

import polars as pl
from duckdb import ColumnExpression, ConstantExpression
from pydantic import Field, model_validator

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.canvas import files
from stillhere.tasks.sources.canvas.copies import Copies
from stillhere.tasks.sources.canvas.tables import ESSENTIAL, LOG, TABLES
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.present_state import PresentState
from stillhere.tasks.sources.table_source import UrlEnv

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class CanvasSource(Source):
    priority: ClassVar[int] = 20
    needs_timezone: ClassVar[bool] = True
    platform: ClassVar[str] = "Canvas"
    id_remedy: ClassVar[str] = (
        "The registrar's id is looked for in Canvas's pseudonyms.{source.user_field}; if it is in "
        "another column, set the source's user_field"
    )

    path: Annotated[ConfigPath | None, Bearing.NONE] = Field(
        default=None, description="A folder with a file, or a folder of files, for each table."
    )
    url_env: Annotated[UrlEnv, Bearing.NONE] = None
    user_field: Annotated[
        Literal["sis_user_id", "integration_id", "unique_id"], Bearing.ACCOUNT_IDS
    ] = Field(
        default="sis_user_id", description="The column of pseudonyms that has the registrar's id."
    )
    course_field: Annotated[Literal["sis_source_id", "course_code"], Bearing.COURSE_CODES] = Field(
        default="sis_source_id", description="The column of courses that has the course's code."
    )

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.url_env):
            raise ValueError("give either path, for files, or url_env, for the client's database")
        return self

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"has_registrar": Bearing.ACCOUNT_IDS}

    def read(self, intake: "Intake") -> None:
        tables = self._files(intake)
        for name, path in tables.pop(LOG).items():
            if intake.changed(path):
                with files.scan(intake.db.connection, path, self._columns(LOG, name)) as log:
                    origin = pl.DataFrame({"file": name})
                    intake.add(
                        "events",
                        intake.db.relation("sources/canvas/events", log=log, origin=origin),
                    )
        if intake.changed(*(path for each in tables.values() for path in each.values())):
            with ExitStack() as stack:
                self._translate(intake, Copies(intake, stack), tables)

    def _columns(self, table: str, file: str) -> Columns:
        return TABLES[table].columns(file, self.user_field)

    def _files(self, intake: "Intake") -> dict[str, dict[str, Path]]:
        if self.path:
            tables = files.find(self.path)
        else:
            # Importing SQLAlchemy takes a moment, which a site with only files is spared.
            from stillhere.tasks.sources.canvas.database import pull

            tables = pull(
                intake, self.url_env or "", {name: self._columns(name, name) for name in TABLES}
            )
        needed = [*ESSENTIAL, *["pseudonyms"] * intake.has_registrar]
        # Without hand-ins, every piece of work would look missed.
        needed += ["submissions"] * ("assignments" in tables)
        for name in needed:
            if name not in tables:
                remedy = (
                    "put its files in a folder of that name"
                    if self.path
                    else "do `dap initdb` for it"
                )
                raise DataError(f"{self.path or self.url_env} has no table {name}; {remedy}.")
        if absent := [name for name in TABLES if name not in tables]:
            message = (
                f"These tables are not given, so what they hold is not used: {', '.join(absent)}."
            )
            intake.report(Finding("canvas_tables_absent", "info", message))
        return tables

    def _translate(
        self, intake: "Intake", copies: Copies, tables: dict[str, dict[str, Path]]
    ) -> None:
        for name, table in TABLES.items():
            if name != LOG:
                rows = copies.fill(name, self._columns(name, name), tables.get(name, {}))
                course = (
                    ColumnExpression(table.course) if table.course else ConstantExpression(None)
                )
                intake.whole_table(
                    name, rows.filter("is_latest").select(course.alias("lms_course_id")).pl()
                )
        has_registrar, by_code = intake.has_registrar, self.course_field == "course_code"
        courses = copies.translated(
            "lms_courses", has_registrar=has_registrar, by_code=by_code
        ).pl()
        links = courses.select(lms_course_id="parent", child_course_id="lms_course_id").drop_nulls()
        intake.add("lms_courses", courses.drop("parent"))
        intake.add("lms_links", links)
        intake.add("lms_users", copies.translated("lms_users", has_registrar=has_registrar).pl())

        copies.keep("lms_courses", courses)
        copies.keep("pieces", copies.translated("pieces"))
        read_at = copies.translated("newest", source=intake.source, today=intake.today).pl().item()
        state = PresentState(intake, courses["lms_course_id"], read_at)
        for name in ("lms_enrolments", "assessments", "submissions", "marks"):
            state.add(name, copies.translated(name))
