"""Knowing a platform's export by its own header."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator, Field

from stillhere.tasks.base.limits import MAX_COLUMNS, MAX_HEADER_ROW
from stillhere.tasks.sources.formats import Format
from stillhere.tasks.sources.header import Columns, Header, fold

# In a format's file, a regular expression that ignores letter case.
Pattern = Annotated[re.Pattern[str], BeforeValidator(lambda text: re.compile(f"(?im){text}"))]
_LONGEST_HEADER = 400


class Export(Format):
    known_by: list[Pattern] = Field(
        description="Each must be found in the header, which is searched with a cell on each line."
    )
    columns: dict[str, list[str]] = Field(
        default={},
        description="The headers of a source's columns, from the best. #2 is the second column. "
        "An empty list leaves a column to its usual headers.",
    )
    leave_out: dict[str, Pattern] = Field(
        default={}, description="By header, the cells that show a row to be no student's."
    )
    ends_early: dict[str, Pattern] = Field(
        default={}, description="By header, the cells after which a row may have no more."
    )
    has_guests: bool = Field(default=False, description="Whether all of a file may have no id.")

    def wanted(self, usual: Columns, named: Iterable[str], cells: Sequence[str]) -> Columns:
        """What to read below this header. The columns that the settings have `named` stand."""
        own = {
            name: [_by_place(header, cells) for header in headers]
            for name, headers in self.columns.items()
            if headers
        }
        own |= {name: list(usual.spellings[name][:1]) for name in named if name in own}
        return replace(
            usual,
            spellings={**usual.spellings, **own},
            optional=[name for name in usual.optional if name in self.columns],
            with_others=True,
            with_rivals=[name for name in usual.with_rivals if name not in own],
        )


@dataclass(frozen=True)
class KnownHeader(Header):
    export: Export
    columns: Columns
    above: Sequence[Sequence[str]]

    @property
    def is_certain(self) -> bool:
        return True

    def value_above(self, title: str) -> str | None:
        """The cell under a title, in a small table that stands above the header."""
        for titles, cells in zip(self.above, self.above[1:], strict=False):
            for each, cell in zip(titles, cells, strict=False):
                if fold(each) == fold(title):
                    return cell.strip() or None
        return None


@dataclass(frozen=True)
class Recognising(Columns):
    """The wanted columns of a plain table, unless the file turns out to be a known export."""

    exports: Sequence[Export] = ()
    named: Sequence[str] = ()
    # Gets the header by which the file was read.
    found: list[Header] = field(default_factory=list)

    def header(self, rows: Iterable[Sequence[str]]) -> Header:
        top = list(islice(rows, MAX_HEADER_ROW))
        usual = super().header(top)
        is_whole = set(self.required) <= set(usual.places)
        for number, cells in enumerate(top, 1):
            text = "\n".join(map(as_matched, cells[:MAX_COLUMNS]))
            for export in self.exports:
                if not all(pattern.search(text) for pattern in export.known_by):
                    continue
                columns = export.wanted(replace(self, exports=()), self.named, cells)
                places = columns.header([cells]).places
                # A row of a plain table may quote an export's title for a piece of work.
                if "student_id" in places or not (is_whole and usual.row < number):
                    return KnownHeader(number, cells, places, export, columns, top[: number - 1])
        return usual

    def fit(self, header: Header) -> tuple[int, ...]:
        is_known = isinstance(header, KnownHeader)
        required, *others = super().fit(header)
        return is_known and "student_id" in header.places, required, is_known, *others

    def places(self, header: Header) -> dict[str, int | None]:
        return Columns.places(self._for(header), header)

    def check(self, header: Header) -> None:
        Columns.check(self._for(header), header)
        self.found.append(header)

    def _for(self, header: Header) -> Columns:
        return header.columns if isinstance(header, KnownHeader) else self


def as_matched(cell: str) -> str:
    """A header as patterns meet it: on one line, with plain spaces."""
    plain = unicodedata.normalize("NFKC", cell[:_LONGEST_HEADER]).replace("\u200b", "")
    return " ".join(plain.split())


def _by_place(header: str, cells: Sequence[str]) -> str:
    place = re.fullmatch(r"#(\d+)", header)
    return cells[int(place[1]) - 1] if place and int(place[1]) <= len(cells) else header
