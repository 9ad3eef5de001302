"""A table with one column for each piece of work, as a gradebook is exported."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from pydantic import Field

from stillhere.tasks.settings.section import Section
from stillhere.tasks.sources import formats
from stillhere.tasks.sources.amounts import read_with
from stillhere.tasks.sources.coursework.cells import EXCUSED
from stillhere.tasks.sources.formats.exports import Export, Pattern, as_matched
from stillhere.tasks.sources.header import other_title
from stillhere.tasks.sources.registrar.dating import without_date

Holds = Literal[
    "mark", "percentage", "letter", "mark or total", "out_of", "submitted_at", "total", "other"
]
_MARKS = ("mark", "percentage", "mark or total")
_FULL_MARKS = r"(?i)^(points possible|out of|full marks|max(imum|\.)?( points| marks?| score)?):?$"
_ENDING = re.compile(r"(\.[a-z]{2,7})+$", re.I)
_LETTER = r"^[A-F][+*−-]?$"


class Rule(Section):
    holds: Holds
    pattern: Pattern = Field(
        description="A whole header. Its group title names the piece. The groups id, out_of and "
        "shown_as are optional."
    )


class Gradebook(Export):
    headers: list[Rule] = Field(description="The first that fits says what a column holds.")
    needs: Holds | None = Field(default=None, description="What each piece has a column for.")
    title_in_name: Pattern | None = Field(
        default=None, description="A file's name, with the title for headers that give none."
    )
    id_prefix: str = Field(default="", description="What stands before each student's id.")
    unmarked: Pattern | None = Field(
        default=None, description="A cell for work that awaits its mark, before any earlier one."
    )
    policy: Pattern | None = Field(
        default=None,
        description="A cell in a row above the students that says how marks are posted.",
    )
    advice: str = Field(default="", description="How to export it so that it can be read in full.")

    def title_of(self, file: str) -> str | None:
        words = re.sub(r"[\s_*-]+", " ", without_date(_ENDING.sub("", file))).strip()
        found = self.title_in_name and self.title_in_name.fullmatch(words)
        return found["title"] if found else None


GRADEBOOKS = formats.load("gradebooks", Gradebook)
_ANY = [Rule(holds="mark", pattern="(?P<title>.+)")]


@dataclass
class Column:
    """One of the table's columns, other than those for the student, the course and the date."""

    name: str
    header: str
    holds: Holds = "other"
    title: str = ""
    # What tells its piece from the others in each export: the platform's id, or else the title.
    key: str = ""
    out_of: str | None = None
    # The names of the piece's further columns, by what they hold.
    beside: dict[str, str] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return int(self.name[1:].partition(" ")[0]) + 1

    @property
    def may_be_piece(self) -> bool:
        return self.holds in _MARKS


def split(
    rows: pl.DataFrame, book: Gradebook | None, file: str
) -> tuple[pl.DataFrame, list[Column]]:
    """The rows that may be students', and the columns with what the other rows say of them."""
    columns, student = _columns(rows, book, file), pl.col("student_id")
    cells = pl.col([column.name for column in columns])

    def rows_with(pattern: str, *, among: pl.Expr = student.is_null()) -> pl.Expr:  # noqa: B008
        found = pl.any_horizontal(cells.str.contains(pattern), False) & among
        return (found | student.str.contains(pattern)).fill_null(value=False)

    is_about_pieces = rows_with(_FULL_MARKS)
    for full_marks in rows.filter(is_about_pieces).head(1).rows(named=True):
        for column in columns:
            cell = full_marks[column.name] or ""
            if cell[:1].isdigit():
                column.out_of = cell
            # Such as "(read only)", in any language.
            elif cell.startswith("(") and book:
                column.holds = "total"
    if book and book.policy:
        is_about_pieces |= rows_with(f"^(?:{book.policy.pattern})$")
    rows = rows.remove(is_about_pieces)
    if book and book.unmarked:
        earlier = rf"^(?:{book.unmarked.pattern}) ?(?:\((?P<mark>.*)\))?$"
        rows = rows.with_columns(cells.str.replace(earlier, "${mark}").replace("", None))
    prefix = book.id_prefix if book else ""
    return rows.with_columns(student.str.strip_prefix(prefix).replace("", None)), columns


def pieces(rows: pl.DataFrame, columns: list[Column], sure: Collection[str]) -> list[Column]:
    """One column for each piece that has marks or hand-ins, or whose column is `sure`."""
    best: dict[str, Column] = {}
    # Where a mark is shown in two ways, the percentage says more.
    for column in sorted(columns, key=lambda each: not rows[each.name].str.ends_with("%").any()):
        times = column.beside.get("submitted_at")
        has_work = holds_marks(rows[column.name]) or (times and rows[times].count())
        if column.may_be_piece and (has_work or column.name in sure):
            best.setdefault(column.key, column)
    return sorted(best.values(), key=lambda column: column.number)


def one_row_per_mark(rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
    """With the columns of a long table, and `piece` and `header`."""
    index = [name for name in rows.columns if not other_title(name)]

    def marks(column: Column) -> pl.DataFrame:
        mark, out_of = pl.col(column.name), pl.lit(column.out_of, pl.String)
        beside = {holds: pl.col(name) for holds, name in column.beside.items()}
        if "submitted_at" in beside:
            is_marked = read_with(".", mark) > 0
            beside["submitted_at"] = beside["submitted_at"].fill_null(
                pl.when(is_marked).then(pl.lit("yes"))
            )
        return rows.select(
            *index,
            assessment_id=pl.lit(column.title),
            piece=pl.lit(column.key),
            header=pl.lit(column.header),
            mark=mark,
            **{"out_of": pl.lit("100") if column.holds == "percentage" else out_of} | beside,
        )

    return pl.concat([rows.select(index).clear(), *map(marks, columns)], how="diagonal")


def holds_marks(cells: pl.Series) -> bool:
    """A column of letters or comments does not. Nor does an empty one, until it is marked."""
    texts = cells.drop_nulls().to_frame("text").remove(pl.col("text").str.contains(EXCUSED))
    return cells.count() > 0 and texts.height <= 2 * numbers(texts["text"]).count()


def in_letters(rows: pl.DataFrame, column: Column, book: Gradebook | None) -> bool:
    """Whether it has grades such as B+, or is a piece with mostly words, which have no share."""
    cells = rows[column.name].drop_nulls()
    is_letters = 2 * cells.str.contains(_LETTER).sum() > cells.len()
    is_words = not holds_marks(cells) and bool(cells.len() if book else numbers(cells).count())
    is_unread = column.may_be_piece and (is_letters or is_words)
    return is_unread or (column.holds == "letter" and cells.len() > 0)


def numbers(cells: pl.Series) -> pl.Series:
    return cells.to_frame().select(read_with(".", pl.first().str.replace("/.*", ""))).to_series()


def _columns(rows: pl.DataFrame, book: Gradebook | None, file: str) -> list[Column]:
    columns, seen = [], Counter[tuple[str | None, ...]]()
    for name in filter(other_title, rows.columns):
        header = as_matched(other_title(name) or "")
        column = Column(name, header, title=header, key=header)
        for rule in book.headers if book else _ANY:
            if found := rule.pattern.fullmatch(header):
                parts = found.groupdict()
                column.holds, column.out_of = rule.holds, parts.get("out_of")
                column.title = parts.get("title") or (book and book.title_of(file)) or header
                column.key = parts.get("id") or column.title
                # Two pieces may have the same title.
                seen[same := (column.key.lower(), rule.holds, parts.get("shown_as"))] += 1
                column.key += f" #{seen[same]}" * (seen[same] > 1)
                break
        columns.append(column)
    beside = {(each.key.lower(), each.holds): each.name for each in columns}
    for column in [each for each in columns if each.may_be_piece]:
        for holds in ("out_of", "submitted_at"):
            if name := beside.get((column.key.lower(), holds), ""):
                column.beside[holds] = name
        if book and book.needs and book.needs not in column.beside:
            column.holds = "other"
    return columns
