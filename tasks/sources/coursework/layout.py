"""One row per student and piece, whether the file is a long table or a gradebook."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from duckdb import ColumnExpression, ConstantExpression

from stillhere.tasks.base.questions import BLANK
from stillhere.tasks.sources.coursework import doubts, gradebook
from stillhere.tasks.sources.coursework.cells import piece_id
from stillhere.tasks.sources.coursework.gradebook import GRADEBOOKS, Column, Gradebook
from stillhere.tasks.sources.header import other_title
from stillhere.tasks.sources.reading import Reading

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake
    from stillhere.tasks.sources.coursework.source import CourseworkSource

# `piece` is what its id is made from, and `header` is a gradebook's, which settings may go by.
_MORE = {"piece": pl.String, "header": pl.String}
_OF_A_ROW = ["student_id", "course_id", "extract_date"]


@dataclass
class Table:
    reading: Reading[Gradebook]
    # As text, with the columns of a long table and `_MORE`.
    rows: pl.DataFrame
    # A gradebook's headers.
    taken: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    # The numbers of the columns that were left because their marks are letters.
    in_letters: list[int] = field(default_factory=list)
    # A gradebook's columns, whatever they hold.
    width: int = 1

    def as_exported(self, typed: pl.DataFrame) -> pl.DataFrame:
        """A row for each of a gradebook's cells, so that skipping a column makes none vanish."""
        owners = typed.unique("row").select("lms_course_id", "lms_user_id")
        return pl.concat([owners] * max(self.width, 1))


def read(source: "CourseworkSource", intake: "Intake", path: Path) -> Table:
    mapping = source.columns
    required = ["student_id"] if source.course_id else ["student_id", "course_id"]
    schema = {name: pl.String for name, _ in mapping} | _MORE
    exports = [] if mapping.assessment_id else list(GRADEBOOKS.values())
    reading = Reading(intake, mapping, path, required, exports)
    rows = reading.whole()
    if reading.export:
        table = _of_a_gradebook(source, reading, rows)
    elif rows.is_empty() or mapping.assessment_id or _names_its_pieces(rows):
        titles = rows["assessment_id"].drop_nulls().unique()
        skipped = [title for title in titles if (piece := source.piece(title)) and piece.skip]
        rows = rows.remove(pl.col("assessment_id").is_in(skipped))
        table = Table(reading, rows.with_columns(piece="assessment_id"))
    else:
        unwanted = [key for key, _ in mapping if key not in _OF_A_ROW]
        reading = Reading(intake, mapping, path, required, (), unwanted, with_others=True)
        table = _of_a_plain_table(source, reading, rows)
    return replace(table, rows=pl.concat([table.rows, pl.DataFrame(schema=schema)], how="diagonal"))


def _names_its_pieces(rows: pl.DataFrame) -> bool:
    details = rows.select("mark", "due_at", "submitted_at").count().sum_horizontal().item()
    return bool(rows["assessment_id"].count() and details)


def _of_a_plain_table(
    source: "CourseworkSource", reading: Reading[Gradebook], as_long: pl.DataFrame
) -> Table:
    """A gradebook has each student once, and columns beside any that a long table has."""
    rows = reading.whole()
    listed = rows.drop_nulls("student_id").select(_OF_A_ROW)
    details = as_long.drop(*_OF_A_ROW, "assessment_id", "title", "row", "problem")
    others = [rows[name] for name in rows.columns if other_title(name)]
    is_named = any(source.piece(other_title(each.name) or "") for each in others)
    has_only_details = sum(map(gradebook.holds_marks, others)) <= sum(
        map(gradebook.holds_marks, details)
    )
    has_details = details.count().sum_horizontal().item() > 0
    repeats = listed.height - listed.n_unique()
    if 3 * repeats > listed.height or (has_details and has_only_details and not is_named):
        text = f"{reading.file} has a row for each mark or hand-in, and names no piece of work."
        reading.ask("columns", text, columns={"assessment_id": BLANK})
        return Table(reading, as_long.clear())
    return _of_a_gradebook(source, reading, rows)


def _of_a_gradebook(
    source: "CourseworkSource", reading: Reading[Gradebook], rows: pl.DataFrame
) -> Table:
    rows, columns = gradebook.split(rows, reading.export, reading.path.name)
    rows = reading.students(rows)
    stored = _stored_pieces(reading.intake)
    stated = {column.name: source.piece(column.header, column.title) for column in columns}
    for column in columns:
        # Release 0.2.0 knew a piece by its whole header.
        if piece_id(column.header) in stored and piece_id(column.key) not in stored:
            column.key = column.header
        if piece := stated[column.name]:
            if piece.skip:
                column.holds = "other"
            elif column.holds in ("total", "letter", "other"):
                column.holds = "mark"
            if piece.out_of:
                column.out_of = None
                column.beside.pop("out_of", None)

    sure = {
        column.name
        for column in columns
        if stated[column.name]
        or piece_id(column.key) in stored
        or (reading.export and gradebook.numbers(rows[column.name]).count())
    }
    pieces = gradebook.pieces(rows, columns, sure)
    open_ = {name for name, piece in stated.items() if piece is None}
    doubtful = doubts.ask_about(reading, rows, pieces, open_)
    pieces = [column for column in pieces if column.name not in doubtful]
    used = {name for column in pieces for name in (column.name, *column.beside.values())}
    left = [column for column in columns if column.name not in used]

    # Marks that were stored from a column which is no piece are taken back.
    keys = {column.key for column in pieces}
    former = [
        Column(column.name, column.header, "mark", column.header, column.header)
        for column in left
        if piece_id(column.header) in stored and column.header not in keys
    ] + [
        Column(name, header, "mark", header, header)
        for column in pieces
        for name in column.beside.values()
        if piece_id(header := other_title(name) or "") in stored
    ]
    emptied = rows.with_columns(pl.lit(None, pl.String).alias(each.name) for each in former)
    marks = [gradebook.one_row_per_mark(rows, pieces), gradebook.one_row_per_mark(emptied, former)]
    taken = [column.title for column in pieces]
    letters = [
        c.number
        for c in left
        if c.key not in keys and gradebook.in_letters(rows, c, reading.export)
    ]
    headers = [column.header for column in left]
    return Table(reading, pl.concat(marks, how="diagonal"), taken, headers, letters, len(columns))


def _stored_pieces(intake: "Intake") -> set[str]:
    own = ColumnExpression("source") == ConstantExpression(intake.source)
    pieces = intake.db.connection.table("history.assessments").filter(own).select("assessment_id")
    return {piece for (piece,) in pieces.distinct().fetchall()}
