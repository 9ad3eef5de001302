"""Finding the wanted columns in a table's header, wherever it is and however it is spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import duckdb

from stillhere.tasks.base.errors import DataError, MissingColumnsError
from stillhere.tasks.base.limits import MAX_COLUMNS, MAX_HEADER_ROW


def fold(name: str) -> str:
    """A name without what varies in typing it: letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def other_title(name: str) -> str | None:
    """The header of a column that was read only because of `Columns.with_others`."""
    return unicodedata.normalize("NFKC", name.partition(" ")[2]) if name.startswith("#") else None


@dataclass(frozen=True)
class Header:
    row: int
    cells: Sequence[str]
    # For each wanted column that is there, the places of the cells that bear its name.
    places: dict[str, list[int]]

    @property
    def is_certain(self) -> bool:
        """Whether it is a header at all, and no person's row."""
        return bool(self.places)


@dataclass(frozen=True)
class Cells:
    """What each format's reader gives: the rows below the header, with all their columns."""

    header: Header
    rows: duckdb.DuckDBPyRelation
    # The numbers of the rows that have too few cells or too many.
    ragged: Sequence[int] = ()
    # What tells those rows, where they have not been counted beforehand.
    is_ragged: duckdb.Expression | None = None
    # Whether DuckDB's file_index and file_row_number follow the columns.
    has_positions: bool = False


@dataclass(frozen=True)
class Columns:
    """The columns wanted from a file. One with spellings goes by the first of them it finds."""

    file: str
    required: Sequence[str]
    optional: Sequence[str]
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What else the user can do about these missing columns.
    remedy: Callable[[list[str]], str] | None = None
    # The places that a header's layout gives away, knowing those of the columns found by name.
    by_position: Callable[[Sequence[str], dict[str, int]], dict[str, int]] | None = None
    # Whether every other column is wanted too.
    with_others: bool = False
    # A gzipped TSV file with this column is still as its program wrote it: UTF-8, with no quoting.
    mark: str | None = None
    # Where `check` is to leave the header of each wanted column that the file has.
    taken: dict[str, str] | None = None
    # For these columns, any other that bears one of their spellings is read too.
    with_rivals: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    def header(self, rows: Iterable[Sequence[str]]) -> Header:
        """The row that names most of the columns. Titles and notes may stand above it."""
        candidates = (
            Header(number, cells, self._places(cells))
            for number, cells in enumerate(islice(rows, MAX_HEADER_ROW), 1)
        )
        return max(candidates, key=self.fit, default=Header(0, [], {}))

    def fit(self, header: Header) -> tuple[int, ...]:
        is_no_title = self.with_others and sum(map(bool, header.cells)) > 1
        return sum(name in header.places for name in self.required), len(header.places), is_no_title

    def places(self, header: Header) -> dict[str, int | None]:
        """Each column's place. The others are named like "#4 Essay", and rivals "time?Date"."""
        places = {name: header.places.get(name, [None])[0] for name in self.names}
        places |= {
            f"{name}?{title.strip()}": place
            for name in self.with_rivals
            for place, title in enumerate(header.cells)
            if place != places[name] and fold(title[:200]) in self._folded[name]
        }
        taken = set(places.values())
        return places | {
            f"#{place} {title.strip()}": place
            for place, title in enumerate(header.cells)
            if self.with_others and title.strip() and place not in taken
        }

    def check(self, header: Header) -> None:
        """Refuse a header that lacks a required column, or has a wanted one twice."""
        if not header.row:
            raise DataError(f"{self.file} is empty; export it again.")
        if len(header.cells) > MAX_COLUMNS:
            raise DataError(f"{self.file} has over {MAX_COLUMNS:,} columns; export fewer.")
        # The header is never quoted: in a file that lacks one, it is a person's row.
        if missing := [name for name in self.required if name not in header.places]:
            titles = ", ".join([*self.spellings.get(name, []), name][0] for name in missing)
            remedy = "add it to the header" if header.is_certain else "export it with a header row"
            if self.remedy:
                remedy += f", or {self.remedy(missing)}"
            message = f"{self.file} has no column named {titles}; {remedy}."
            raise MissingColumnsError(message, self.file, missing)
        for name, places in header.places.items():
            if len(places) > 1:
                raise DataError(
                    f"{self.file}, row {header.row}: columns {places[0] + 1} and {places[1] + 1} "
                    f"are both named as {name}; remove or rename one."
                )
        if self.taken is not None:
            self.taken.clear()
            for name, (place,) in header.places.items():
                # One that was found by its place alone could hold anything.
                is_named = fold(header.cells[place]) in self._folded.get(name, ())
                self.taken[name] = header.cells[place].strip() if is_named else f"#{place + 1}"

    def _places(self, cells: Sequence[str]) -> dict[str, list[int]]:
        where: dict[str, list[int]] = {}
        for place, cell in enumerate(cells[:MAX_COLUMNS]):
            where.setdefault(fold(cell[:200]), []).append(place)
        places = {
            name: where[found]
            for name, spellings in self._folded.items()
            if (found := next(filter(where.get, spellings), None))
        }
        if self.by_position:
            implied = self.by_position(cells, {name: found[0] for name, found in places.items()})
            places = {name: [place] for name, place in implied.items()} | places
        return places

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        return {name: list(map(fold, self.spellings.get(name, [name]))) for name in self.names}
