"""What the sources that read hand-made exports share: their column and date settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, ClassVar

import polars as pl
from pydantic import Field

from stillhere.tasks.settings.section import Section
from stillhere.tasks.sources.dates import Order
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.tabular import read_table

DateOrder = Annotated[
    Order | None,
    Field(description="day-first, month-first or year-first, where the file leaves it in doubt."),
]
ASK_FOR_ORDER = 'set date_order = "day-first" or "month-first" for the source'
# What databases, R, pandas and people write for nothing.
_NOTHING = ["null", "\\n", "na", "n/a", "#n/a", "nan", "nat", "none", "-", "--", "–", "—", "?", "."]


class ColumnMapping(Section):
    """Each field is a column, and holds the user's header for it if that is not a usual one."""

    usual: ClassVar[dict[str, list[str]]]

    def read(
        self, path: Path, required: Sequence[str], unwanted: Sequence[str] = ()
    ) -> pl.DataFrame:
        """A file's rows, with `row` and `problem`. A column named in the settings is required."""
        named = {name: header for name, header in self if header and name not in unwanted}
        taken = {fold(header) for _, header in self if header}
        spellings = {
            name: [header for header in self.usual.get(name, []) if fold(header) not in taken]
            for name, _ in self
        } | {name: [header, *self._synonyms(header)] for name, header in named.items()}
        needed = list(dict.fromkeys([*required, *named]))
        optional = [name for name, _ in self if name not in (*needed, *unwanted)]
        table = read_table(path, needed, optional, spellings=spellings, keep_ragged=True)
        cells = pl.col(*needed, *optional)
        return (
            table.with_columns(cells.str.normalize("NFKC"))
            .with_columns(pl.when(~cells.str.to_lowercase().is_in(_NOTHING)).then(cells))
            .filter(pl.any_horizontal(pl.exclude("row").is_not_null()))
        )

    def _synonyms(self, header: str) -> list[str]:
        """Naming a usual header also names that column in a download in another language."""
        return next((each for each in self.usual.values() if fold(header) in map(fold, each)), [])


def plain_id(text: pl.Expr) -> pl.Expr:
    """An id without what a spreadsheet adds: ="007" or '007 to keep zeros, and 7.0 for 7."""
    return text.str.replace(r"""^(?:="(.+)"|'(\d+)|(\d+)[.,]00?)$""", "$1$2$3")


def is_rounded(text: pl.Expr) -> pl.Expr:
    """Whether a spreadsheet has turned a long id into something like 1.23E+11."""
    return text.str.contains(r"^\d([.,]\d+)?[eE]\+\d+$")


ROUNDED = "a spreadsheet has rounded the id; export it again with the column as text"
