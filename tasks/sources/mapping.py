"""What the sources that read hand-made exports share: their column and date settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar

import polars as pl
from pydantic import Field

from stillhere.tasks.settings.section import Section
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.dates import Order
from stillhere.tasks.sources.header import Columns, fold
from stillhere.tasks.sources.tabular import filled_cells, read_batches, read_columns

DateOrder = Annotated[
    Order | None,
    Bearing.ONCE_SET,
    Field(description="day-first, month-first or year-first, where the file leaves it in doubt."),
]
ASK_FOR_ORDER = 'set date_order = "day-first" or "month-first" for the source'
# What messages call the rows of a query, and the file in which they wait to be read.
QUERY = "The query"
# The usual headers for a student's id and a course's code, from the likeliest.
STUDENT = [
    *("student id", "student number", "student no", "student code", "id student", "id number"),
    *("student", "sis user id", "user id", "learner id", "learner", "user"),
    "sis student id",
]
COURSE = [
    *("course id", "course code", "course", "module code", "unit code", "paper code"),
]
# What databases, R, pandas and people write for nothing.
_NOTHING = ["null", "\\n", "na", "n/a", "#n/a", "nan", "nat", "none", "-", "--", "–", "—", "?", "."]


class ColumnMapping(Section):
    """Each field is a column, and holds the user's header for it if that is not a usual one."""

    usual: ClassVar[dict[str, list[str]]]

    def read(
        self,
        path: Path,
        source: str,
        required: Sequence[str],
        unwanted: Sequence[str] = (),
        *,
        with_others: bool = False,
        taken: dict[str, str] | None = None,
    ) -> pl.DataFrame:
        """A file's rows as text, with `row` and `problem`. `taken` gets each column's header."""
        columns = self.wanted(file_name(path), source, required, unwanted)
        return tidy(read_columns(path, replace(columns, with_others=with_others, taken=taken)))

    def batches(
        self,
        path: Path,
        source: str,
        required: Sequence[str],
        unwanted: Sequence[str] = (),
        more: Mapping[str, str] | None = None,
        taken: dict[str, str] | None = None,
    ) -> Iterator[pl.DataFrame]:
        """`more` names further columns that are required, each with its header."""
        columns = self.wanted(file_name(path), source, required, unwanted)
        if more:
            spellings = {**columns.spellings, **{name: [more[name]] for name in more}}
            columns = replace(columns, required=[*columns.required, *more], spellings=spellings)
        return map(tidy, read_batches(path, replace(columns, taken=taken)))

    def wanted(
        self, file: str, source: str, required: Sequence[str], unwanted: Sequence[str]
    ) -> Columns:
        """The columns to look for. One that is named in the settings is required."""
        named = {name: header for name, header in self if header and name not in unwanted}
        taken = {fold(header) for _, header in self if header}
        usual = self.usual | {name: [name] for name in self.model_extra or ()}
        spellings = {
            name: [header for header in usual.get(name, []) if fold(header) not in taken]
            for name, _ in self
        } | {name: [header, *self._synonyms(header)] for name, header in named.items()}
        needed = list(dict.fromkeys([*required, *named]))
        optional = [name for name, _ in self if name not in (*needed, *unwanted)]
        remedy = partial(_ask_for_columns, source)
        return Columns(file, needed, optional, spellings, remedy, self.by_position)

    def by_position(self, cells: Sequence[str], found: dict[str, int]) -> dict[str, int]:
        """The places of further columns, in a kind of file whose columns have a fixed order."""
        return {}

    def _synonyms(self, header: str) -> list[str]:
        """Naming a usual header also names that column in a download in another language."""
        return next((each for each in self.usual.values() if fold(header) in map(fold, each)), [])


def first_problem(faults: Mapping[str, pl.Expr | pl.Series]) -> pl.Expr:
    """A row's `problem`, or else the first of these sentences whose test holds."""
    return pl.coalesce(
        "problem", *(pl.when(test).then(pl.lit(say)) for say, test in faults.items())
    )


def file_name(path: Path) -> str:
    return path.stem if path.stem.startswith(QUERY) else path.name


def tidy(table: pl.DataFrame) -> pl.DataFrame:
    """With null for each way of writing nothing, and without the rows that leaves empty."""
    cells = filled_cells(table)
    # Normalising is slow, and changes no ASCII.
    is_ascii = cells.str.len_bytes() == cells.str.len_chars()
    normal = pl.when(~is_ascii).then(cells).str.normalize("NFKC")
    return (
        table.with_columns(pl.when(is_ascii).then(cells).otherwise(normal))
        .with_columns(pl.when(~cells.str.to_lowercase().is_in(_NOTHING)).then(cells))
        .filter(pl.any_horizontal(pl.exclude("row").is_not_null()))
    )


def _ask_for_columns(source: str, missing: list[str]) -> str:
    if any(name.startswith("#") for name in missing):
        return f"correct values under [sources.{source}]"
    keys = ", ".join(f'{name} = "its header"' for name in missing)
    remedy = f"set columns = {{ {keys} }} under [sources.{source}]"
    return remedy + ' (or course_id = "its code", for one course)' * ("course_id" in missing)
