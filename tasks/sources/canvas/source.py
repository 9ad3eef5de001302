"""From Canvas's tables to staged rows: the log first, then what the other tables say."""

from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

import polars as pl
from duckdb import ColumnExpression, ConstantExpression
from pydantic import Field, model_validator

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.canvas import files, freshness, translation
from stillhere.tasks.sources.canvas.copies import Copies
from stillhere.tasks.sources.canvas.tables import ESSENTIAL, LOG, TABLES, namespace_of
from stillhere.tasks.sources.header import Columns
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
        tables, synced = self._files(intake)
        for name, path in tables.pop(LOG).items():
            if intake.changed(path):
                with files.scan(
                    intake.db.connection, path, self._columns(intake, LOG, name)
                ) as log:
                    origin = pl.DataFrame({"file": name})
                    intake.add(
                        "events",
                        intake.db.relation("sources/canvas/events", log=log, origin=origin),
                    )
        paths = [path for each in tables.values() for path in each.values()]
        may_be_stale = "submissions" in freshness.behind_the_log(intake, synced)
        if intake.changed(*paths) or may_be_stale:
            values = {
                "source": intake.source,
                "today": intake.today,
                "has_registrar": intake.has_registrar,
                "by_code": self.course_field == "course_code",
            }
            with ExitStack() as stack:
                copies = Copies(intake, stack, values)
                self._copy(intake, copies, tables)
                translation.translate(intake, copies)
                if may_be_stale:
                    freshness.refuse_stale_work(copies, self.url_env or "", synced)

    def _columns(self, intake: "Intake", table: str, file: str) -> Columns:
        return TABLES[table].columns(file, self.user_field, titles=intake.settings.report.titles)

    def _files(self, intake: "Intake") -> tuple[dict[str, dict[str, Path]], dict[str, datetime]]:
        """Each table's files and, for a database, when it was synchronised."""
        synced: dict[str, datetime] = {}
        if self.path:
            tables = files.find(self.path)
        else:
            # Importing SQLAlchemy takes a moment, which a site with only files is spared.
            from stillhere.tasks.sources.canvas.database import pull

            tables, synced = pull(
                intake,
                self.url_env or "",
                {name: self._columns(intake, name, name) for name in TABLES},
            )
        needed = [*ESSENTIAL, *["pseudonyms"] * intake.has_registrar]
        # Without hand-ins, every piece of work would look missed.
        needed += ["submissions"] * ("assignments" in tables)
        for name in needed:
            if name not in tables:
                remedy = (
                    "put its files in a folder of that name"
                    if self.path
                    else f"do `dap initdb --namespace {namespace_of(name)} --table {name}`"
                )
                raise DataError(f"{self.path or self.url_env} has no table {name}; {remedy}.")
        if absent := [name for name in TABLES if name not in tables]:
            message = (
                f"These tables are not given, so what they hold is not used: {', '.join(absent)}."
            )
            intake.report(Finding("canvas_tables_absent", "info", message))
        return tables, {name: time for name, time in synced.items() if name in tables}

    def _copy(self, intake: "Intake", copies: Copies, tables: dict[str, dict[str, Path]]) -> None:
        for name, table in TABLES.items():
            if name != LOG:
                rows = copies.fill(name, self._columns(intake, name, name), tables.get(name, {}))
                course = (
                    ColumnExpression(table.course) if table.course else ConstantExpression(None)
                )
                intake.whole_table(
                    name, rows.filter("is_latest").select(course.alias("lms_course_id")).pl()
                )
