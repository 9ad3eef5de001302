"""The contacts that advisers made: in the workbooks that they hand back, or in a CRM."""

import hashlib
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_FILES
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.outreach import LIFTING, OUTCOMES, REQUEST
from stillhere.tasks.sources.header import fold, other_title
from stillhere.tasks.sources.mapping import COURSE, QUERY, STUDENT, ColumnMapping, DateOrder, tidy
from stillhere.tasks.sources.table_source import TableSource
from stillhere.tasks.sources.tabular import (
    OTHER_TABLES,
    SUFFIXES,
    find_files,
    has_suffix,
    read_columns,
    short_name,
    table_name,
)

# What `outcomes` may call a row that is no contact, such as a call that is only planned.
IGNORED = "ignore"
_MEANINGS = OUTCOMES | {LIFTING: LIFTING, IGNORED: IGNORED}
# Stands for the outcome in a file where any of several columns could hold it.
NO_COLUMN = "\0no column"
# Columns that are known to hold no outcome.
_BESIDE_THE_POINT = [
    *("name", "student name", "first name", "last name", "surname", "email", "phone"),
    *("note", "notes", "comment", "comments", *COURSE),
]
_NO = ["false", "f", "no", "n", "0", "00", "falsch", "faux", "falso", "onwaar"]


class ContactColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "contacted_on": ["contacted on", "contact date", "call date", "activity date", "date"],
        "outcome": [
            *("outcome", "contact outcome", "call outcome", "call result"),
            *("call disposition", "disposition", "result"),
        ],
        "contacted_by": ["contacted by", "adviser", "advisor", "staff", "owner"],
        "follow_up_on": ["follow up on", "follow up date"],
        "do_not_contact": ["do not contact"],
        "listed_on": ["list date", "as of"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    contacted_on: str | None = Field(default=None, description="The day of the contact.")
    outcome: str | None = Field(
        default=None, description='What came of it. "" if there is none, and all were reached.'
    )
    contacted_by: str | None = Field(
        default=None, description="A staff code, or an address in the table of staff."
    )
    follow_up_on: str | None = Field(default=None, description="When to get in touch again.")
    do_not_contact: str | None = Field(
        default=None, description="Anything but no, false or 0 is a request not to be contacted."
    )
    listed_on: str | None = Field(
        default=None, description="The list's date, which an outcome with no date takes."
    )


def code_of(outcome: str) -> str:
    """What is stored of an outcome as it was typed, so that it can be mapped once its file goes."""
    return hashlib.sha256((fold(outcome) or outcome).encode()).hexdigest()[:12]


class ContactsSource(TableSource):
    has_contacts: ClassVar[bool] = True

    columns: ContactColumns = Field(
        default=ContactColumns(), description="Headers that are not among the usual ones."
    )
    outcomes: dict[str, str] = Field(
        default={},
        description="What other outcomes mean: reached, no answer, referred, do not contact, may "
        "be contacted, or ignore.",
    )
    date_order: DateOrder = None

    @field_validator("outcomes")
    @classmethod
    def _known_meanings(cls, outcomes: dict[str, str]) -> dict[str, str]:
        known = {fold(word): meaning for word, meaning in _MEANINGS.items()}
        seen: dict[str, str] = {}
        for typed, word in outcomes.items():
            if fold(word) not in known:
                raise ValueError(f"{typed} cannot mean {word}; use {', '.join(OUTCOMES)} or ignore")
            if seen.setdefault(code_of(typed), known[fold(word)]) != known[fold(word)]:
                raise ValueError(f"{typed} is there twice, with two meanings; remove one")
        return {typed: known[fold(word)] for typed, word in outcomes.items()}

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The outcome that each code stands for."""
        words = {"": "reached", **_MEANINGS, **self.outcomes}
        return {code_of(word): meant for word, meant in words.items() if word != IGNORED}

    def read(self, intake: Any) -> None:
        raise TypeError("Contacts are read by tasks.outreach.contacts.")

    def tables(self, settings: Settings, scratch: Path, as_of: date) -> dict[str, Path]:
        """By name. A folder may be empty until the first contact, but it must be there."""
        if self.query:
            return {QUERY: self.save_query(settings, scratch, as_of)}
        assert self.path
        if self.path.is_file():
            return {self.path.name: self.path}
        pattern = self.path / "**/*" if self.path.is_dir() else self.path
        folder = next(p for p in (pattern, *pattern.parents) if not set("*?[") & set(p.name))
        try:
            found = find_files(pattern)
        except DataError:
            if not folder.is_dir() or sum(1 for _ in folder.rglob("*.*")) > MAX_FILES:
                raise
            found = []
        # A workbook that was saved in another format is refused by name, and not passed over.
        saved_again = {(p.parent, table_name(p)) for p in found if has_suffix(p, SUFFIXES)}
        named = {
            short_name(path, pattern): path
            for path in found
            if has_suffix(path, SUFFIXES)
            or (
                has_suffix(path, OTHER_TABLES)
                and (path.parent, path.stem.lower()) not in saved_again
            )
        }
        return {name: path for name, path in named.items() if "/." not in f"/{name}"}

    def rows(self, path: Path, name: str, source: str) -> pl.DataFrame:
        """The rows that tell of a contact, as text. In a list handed back, the rest were not tried.

        `typed` is the outcome as it stands, and `outcome` is null if its meaning is not known.
        """
        if has_suffix(path, (".ods", ".numbers", ".xlsb", ".xlsm")):
            raise DataError(f"{name} cannot be read in this format; save it as xlsx or CSV.")
        absent = [key for key, header in self.columns if header == ""]
        wanted = self.columns.wanted(name, source, ["student_id", "contacted_on"], absent)
        found: dict[str, str] = {}
        table = read_columns(path, replace(wanted, with_others=True, taken=found))
        table = table.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String)))
        harmless = set(map(fold, _BESIDE_THE_POINT))
        has_rivals = any(
            (title := other_title(column.name)) and fold(title) not in harmless and column.count()
            for column in table
        )
        is_in_doubt = has_rivals and "outcome" not in [*found, *absent]
        # Elsewhere NA and ? stand for nothing, but as outcomes they are not "reached".
        typed = table.select("row", typed=pl.lit(NO_COLUMN) if is_in_doubt else "outcome")
        rows = tidy(table.select("row", "problem", *ContactColumns.model_fields)).join(typed, "row")
        tried = rows.filter(
            pl.coalesce("contacted_on", pl.col("typed").replace(NO_COLUMN, None)).is_not_null()
            | pl.col("problem").is_not_null()
        )
        is_flagged = ~pl.col("do_not_contact").str.to_lowercase().str.replace(r"\W", "").is_in(_NO)
        tried = self._with_outcomes(tried.with_columns(pl.col("typed").fill_null("")))
        said = tried.filter(pl.col("outcome").is_in([REQUEST, LIFTING]))
        flagged = rows.filter(is_flagged).join(said, "row", how="anti")
        requests = self._with_outcomes(flagged.with_columns(typed=pl.lit(REQUEST)))
        return pl.concat([tried, requests]).sort("row", maintain_order=True)

    def _with_outcomes(self, rows: pl.DataFrame) -> pl.DataFrame:
        codes = {text: code_of(text) for text in rows["typed"].unique()}
        code = pl.col("typed").replace_strict(codes, return_dtype=pl.String)
        outcome = code.replace_strict(self.meanings, default=None, return_dtype=pl.String)
        return rows.with_columns(code=code, outcome=outcome)
