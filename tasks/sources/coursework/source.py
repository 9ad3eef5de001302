"""Reading the tables of coursework that are new or have changed."""

from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar
from zoneinfo import ZoneInfo

import polars as pl
from pydantic import Field

from stillhere import sql
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest import ids
from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.settings.section import Day, Section
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.activity import stage_courses
from stillhere.tasks.sources.coursework import cells, findings, gradebook
from stillhere.tasks.sources.coursework.columns import CourseworkColumns
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.mapping import DateOrder, first_problem
from stillhere.tasks.sources.present_state import PresentState
from stillhere.tasks.sources.registrar import dating
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

FullMarks = Annotated[float | None, Field(gt=0, allow_inf_nan=False)]
_TIMES = {
    "due_at": "the deadline",
    "submitted_at": "the time of the hand-in",
    "marked_at": "the time of marking",
    "extract_date": "the date of the export",
}


class Piece(Section):
    due: Day | None = None
    out_of: FullMarks = None
    weight: float | None = Field(default=None, ge=0, le=100)


class CourseworkSource(TableSource):
    has_activity: ClassVar[bool] = False
    continuous: ClassVar[bool] = False
    replaced_on_upgrade: ClassVar[bool] = True

    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course, for a table with no column for it."
    )
    columns: Annotated[CourseworkColumns, Bearing.FIXED] = Field(
        default=CourseworkColumns(), description="Headers that are not among the usual ones."
    )
    out_of: Annotated[FullMarks, Bearing.FIXED] = Field(
        default=None, description="Full marks, where the table has none."
    )
    pieces: Annotated[dict[str, Piece], Bearing.WHERE_USED] = Field(
        default={},
        description="What the table lacks of each piece, by its title: due, out_of and weight.",
    )
    marking_days: Annotated[int, Bearing.FIXED] = Field(
        default=14,
        ge=0,
        le=365,
        description="Days after the deadline or a later hand-in when an undated mark was known.",
    )
    extract_date: Annotated[Day | None, Bearing.WHERE_USED] = Field(
        default=None, description="The date of a file that has none in a column or in its name."
    )
    date_order: DateOrder = None
    timezone: SourceZone = None

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.FIXED}

    def read(self, intake: "Intake") -> None:
        files = {name: path for name, path in self.files(intake).items() if intake.changed(path)}
        tables = {name: self._typed(intake, name, path) for name, path in files.items()}
        times = {name: self._read_at(intake, name, files[name], tables[name]) for name in files}
        for name in sorted(files, key=times.__getitem__):
            self._stage(intake, name, tables[name], times[name])

    def _cells(self, intake: "Intake", name: str, path: Path) -> pl.DataFrame:
        """One row per student and piece, as text."""
        required = ["student_id"] if self.course_id else ["student_id", "course_id"]
        rows = self.columns.read(path, intake.name, required)
        details = rows.select("mark", "due_at", "submitted_at").count().sum_horizontal().item()
        if (
            rows.is_empty()
            or self.columns.assessment_id
            or (rows["assessment_id"].count() and details)
        ):
            return rows
        unwanted = [
            key for key, _ in self.columns if key not in (*required, "course_id", "extract_date")
        ]
        wide = self.columns.read(path, intake.name, required, unwanted, with_others=True)
        # Some gradebooks have a row of full marks, and others a class average.
        marks = gradebook.one_row_per_mark(
            wide.drop_nulls("student_id"), set(map(fold, self.pieces))
        )
        if marks.is_empty() and rows["mark"].count():
            raise DataError(
                f"{name} has marks and names no piece of work; set columns = "
                f'{{ assessment_id = "its header" }} under [sources.{intake.name}].'
            )
        return pl.concat([marks, rows.clear()], how="diagonal")

    def _typed(self, intake: "Intake", name: str, path: Path) -> pl.DataFrame:
        rows = self._cells(intake, name, path)
        titles = rows["assessment_id"].drop_nulls().unique().to_list()
        settings = {fold(title): piece for title, piece in self.pieces.items()}
        pieces = {
            t: settings.get(fold(t)) or settings.get(fold(t.partition(": ")[2])) for t in titles
        }
        intake.use("pieces", [*titles, *(title.partition(": ")[2] for title in titles)])

        def of_piece(values: dict[str, object], dtype: type[pl.DataType]) -> pl.Expr:
            return pl.col("assessment_id").replace_strict(values, default=None, return_dtype=dtype)

        def setting(key: str, dtype: type[pl.DataType]) -> pl.Expr:
            return of_piece({t: getattr(p, key) for t, p in pieces.items() if p}, dtype)

        due = pl.col("due_at").fill_null(setting("due", pl.Date).cast(pl.String))
        texts = rows.with_columns(due).select(map(cells.time_text, _TIMES))
        times = Times(intake, name, self.date_order, self.timezone).seconds(texts, rows["row"])
        student = plain_id(pl.col("student_id"))
        course = plain_id(pl.col("course_id")).fill_null(pl.lit(self.course_id, pl.String))
        typed = rows.select(
            *("row", "problem"),
            *times.get_columns(),
            file=pl.lit(name),
            lms_course_id=course.str.to_uppercase(),
            code=course,
            lms_user_id=intake.hash_ids(rows.select(student).to_series()),
            assessment_id=of_piece({title: cells.piece_id(title) for title in titles}, pl.String),
            kind=cells.kind(),
            weight=cells.weight(setting("weight", pl.Float64)),
            handed_in=cells.is_yes("submitted_at") | times["submitted_at"].is_not_null(),
            is_rounded=is_rounded(student),
            **cells.marks(setting("out_of", pl.Float64).fill_null(pl.lit(self.out_of, pl.Float64))),
        )
        faults = {
            ROUNDED: pl.col("is_rounded"),
            "the student id is missing": pl.col("lms_user_id").is_null(),
            "the course is missing": pl.col("lms_course_id").is_null(),
            "the piece of work is missing": pl.col("assessment_id").is_null(),
            "the mark's comma or point may mark thousands; write it with none": pl.col(
                "is_ambiguous"
            ),
            "the mark is over twice full marks; give out_of": pl.col("score") > 2,
        } | {
            f"{what} cannot be read": texts[key].is_not_null() & times[key].is_null()
            for key, what in _TIMES.items()
        }
        return ids.refuse_personal(typed.with_columns(problem=first_problem(faults)), "lms_user_id")

    def _read_at(self, intake: "Intake", name: str, path: Path, rows: pl.DataFrame) -> int:
        """When the export was made. It is dated as a registrar's extract is."""
        if stated := rows.select(pl.max("extract_date")).item():
            return stated
        seen, content = intake.memory.versions, intake.files.content(path)
        day: date = dating.date_in_name(name, self.date_order) or dating.date_of_version(
            intake, name, content, seen, self.extract_date
        )
        seen[name] = Version(content=content, dates=[day], setting=self.extract_date)
        return int(datetime.combine(day, time(23), ZoneInfo(intake.settings.timezone)).timestamp())

    def _stage(self, intake: "Intake", name: str, rows: pl.DataFrame, read_at: int) -> None:
        good = rows.filter(pl.col("problem").is_null())
        intake.file_rows[name] = rows["row"].n_unique()
        intake.add("marks", rows.select("file", "row", "problem").drop_nulls().unique("row"))
        intake.whole_table(dating.without_date(name), rows)
        stage_courses(intake, good)
        state = PresentState(intake, good["lms_course_id"].unique(), read_at)
        offered = {"work": good, "read_at": read_at, "marking_days": self.marking_days}
        for table in ("assessments", "submissions", "marks"):
            query = f"sources/coursework/{table}"
            state.add(table, intake.db.relation(query, **sql.pick(query, offered)))
        findings.report(intake, name, good)
