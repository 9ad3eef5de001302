"""Reading the tables of coursework that are new or have changed."""

from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal
from zoneinfo import ZoneInfo

import polars as pl
from pydantic import Field

from stillhere import sql
from stillhere.tasks.base.questions import BLANK
from stillhere.tasks.ingest import ids
from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.settings.section import Day, Section
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.activity import stage_courses
from stillhere.tasks.sources.coursework import cells, findings, layout, series
from stillhere.tasks.sources.coursework.columns import CourseworkColumns
from stillhere.tasks.sources.distinct import each_once
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.mapping import DateOrder, first_problem
from stillhere.tasks.sources.present_state import PresentState
from stillhere.tasks.sources.registrar import dating
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource
from stillhere.tasks.sources.tabular import SUFFIXES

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
    skip: bool = False


class CourseworkSource(TableSource):
    has_activity: ClassVar[bool] = False
    continuous: ClassVar[bool] = False
    replaced_on_upgrade: ClassVar[bool] = True
    # Blackboard gives its text files Excel's old ending.
    suffixes: ClassVar[tuple[str, ...]] = (*SUFFIXES, ".xls")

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
        description="What the table lacks of each piece, by its title: due, out_of and weight. "
        "skip = true leaves out a column that is no piece.",
    )
    decimal_mark: Annotated[Literal[".", ","] | None, Bearing.ONCE_SET] = Field(
        default=None, description="A point or a comma, where a mark like 1,200 leaves it in doubt."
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

    def piece(self, *titles: str) -> Piece | None:
        """The settings for a piece, which may leave out a first word such as "Quiz:"."""
        names = (fold(name) for title in titles for name in (title, title.partition(": ")[2]))
        return next(filter(None, map(self._pieces.get, names)), None)

    @cached_property
    def _pieces(self) -> dict[str, Piece]:
        return {fold(title): piece for title, piece in self.pieces.items()}

    def read(self, intake: "Intake") -> None:
        files = self.files(intake)
        changed = [name for name, path in files.items() if intake.changed(path)]
        shown = findings.latest(files) if intake.is_rehearsal else []
        tables, times, advice, exported = {}, {}, {}, {}
        for name in dict.fromkeys([*changed, *shown]):
            table = layout.read(self, intake, files[name])
            if name in shown:
                findings.explain(intake, name, table)
            if name in changed:
                findings.report_letters(intake, name, table)
                tables[name] = self._typed(intake, name, table)
                exported[name] = table.as_exported(tables[name])
                times[name] = self._read_at(intake, name, files[name], tables[name])
                advice[name] = table.reading.export.advice if table.reading.export else ""
        for name in sorted(changed, key=times.__getitem__):
            intake.whole_table(dating.without_moment(name), exported[name])
            rows = cells.without_placeholders(tables[name], times[name], self.marking_days)
            findings.report(
                intake, name, self._stage(intake, name, rows, times[name]), advice[name]
            )

    def _typed(self, intake: "Intake", name: str, table: layout.Table) -> pl.DataFrame:
        rows = table.rows
        names = rows.select("piece", pl.col("header").fill_null(""), "assessment_id")
        titles = {key: its for key, *its in names.drop_nulls().unique().rows()}
        pieces = {key: self.piece(*its) for key, its in titles.items()}
        every = [title for its in titles.values() for title in its if title]
        intake.use("pieces", [*every, *(title.partition(": ")[2] for title in every)])

        def of_piece(values: dict[str, object], dtype: type[pl.DataType]) -> pl.Expr:
            return pl.col("piece").replace_strict(values, default=None, return_dtype=dtype)

        def setting(key: str, dtype: type[pl.DataType]) -> pl.Expr:
            return of_piece({t: getattr(p, key) for t, p in pieces.items() if p}, dtype)

        out_of = setting("out_of", pl.Float64).fill_null(pl.lit(self.out_of, pl.Float64))
        scores = each_once(
            rows.select("piece", "assessment_id", "mark", "out_of", "excused"),
            lambda marks: cells.scores(marks, out_of, self.decimal_mark),
        )
        for row in rows.filter(scores["is_ambiguous"])["row"].sort().head(1):
            text = (
                f"In {name}, row {row}, the comma or point in a number like 1,200 may mark "
                'thousands or decimals. Is the decimal mark "." or ","?'
            )
            table.reading.ask("decimal_mark", text, decimal_mark=BLANK)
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
            assessment_id=of_piece({key: cells.piece_id(key) for key in titles}, pl.String),
            title=pl.coalesce("title", "assessment_id"),
            kind=cells.kind(),
            weight=cells.weight(setting("weight", pl.Float64)),
            handed_in=cells.is_yes("submitted_at") | times["submitted_at"].is_not_null(),
            is_rounded=is_rounded(student),
        ).hstack(scores)
        faults = {
            ROUNDED: pl.col("is_rounded"),
            "the student id is missing": pl.col("lms_user_id").is_null(),
            "the course is missing": pl.col("lms_course_id").is_null(),
            "the piece of work is missing": pl.col("assessment_id").is_null(),
            "the mark is over twice full marks; give out_of": pl.col("score") > cells.MOST,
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

    def _stage(self, intake: "Intake", name: str, rows: pl.DataFrame, read_at: int) -> pl.DataFrame:
        """Gives the good rows."""
        good = rows.filter(pl.col("problem").is_null())
        intake.file_rows[name] = rows["row"].n_unique()
        intake.add("marks", rows.select("file", "row", "problem").drop_nulls().unique("row"))
        stage_courses(intake, good)
        state = PresentState(intake, good["lms_course_id"].unique(), read_at)
        series.follow(intake, state, name, rows, read_at)
        offered = {"work": good, "read_at": read_at, "marking_days": self.marking_days}
        for table in ("assessments", "submissions", "marks"):
            query = f"sources/coursework/{table}"
            state.add(table, intake.db.relation(query, **sql.pick(query, offered)))
        intake.add_titles(_titles(good))
        return good


def _titles(rows: pl.DataFrame) -> pl.DataFrame:
    """Work in which under half of a class has a part may be named after them."""
    student = pl.col("lms_user_id")
    has_it = pl.any_horizontal(pl.col("due_at", "score").is_not_null(), "handed_in", "excused")
    return (
        rows.with_columns(students=student.n_unique().over("lms_course_id"))
        .filter(pl.col("title").str.contains(r"\p{L}"))
        .group_by("lms_course_id", "assessment_id")
        .agg(pl.last("title"), for_a_few=2 * student.filter(has_it).n_unique() < pl.max("students"))
    )
