"""What the sources that read hand-made exports share: their column and date settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar

import polars as pl
from pydantic import Field

from stillhere.tasks.settings.section import Section
from stillhere.tasks.sources.dates import Order
from stillhere.tasks.sources.header import Columns, fold
from stillhere.tasks.sources.tabular import read_columns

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
        self, path: Path, source: str, required: Sequence[str], unwanted: Sequence[str] = ()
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
        remedy = partial(_ask_for_columns, source)
        table = read_columns(
            path, Columns(path.name, needed, optional, spellings, remedy, self.by_position)
        )
        cells = pl.col(*needed, *optional)
        return (
            table.with_columns(cells.str.normalize("NFKC"))
            .with_columns(pl.when(~cells.str.to_lowercase().is_in(_NOTHING)).then(cells))
            .filter(pl.any_horizontal(pl.exclude("row").is_not_null()))
        )

    def by_position(self, cells: Sequence[str], found: dict[str, int]) -> dict[str, int]:
        """The places of further columns, in a kind of file whose columns have a fixed order."""
        return {}

    def _synonyms(self, header: str) -> list[str]:
        """Naming a usual header also names that column in a download in another language."""
        return next((each for each in self.usual.values() if fold(header) in map(fold, each)), [])


def _ask_for_columns(source: str, missing: list[str]) -> str:
    keys = ", ".join(f'{name} = "its header"' for name in missing)
    remedy = f"set columns = {{ {keys} }} under [sources.{source}]"
    return remedy + ' (or course_id = "its code", for one course)' * ("course_id" in missing)
